/** The real Claude Code. On Linux, `npm run test:agents` does all this and more. */
import { expect, test } from "bun:test";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { call, ModelServer, say } from "../../support/agents/model-server";
import { BINARY } from "../../support/sandbox";
import { installClaude } from "../programs";
import { IS_WINDOWS, project } from "./project";

const CLAUDE = process.platform === "linux" ? undefined : (process.env.MENDCODE_CLAUDE ?? installClaude());

async function rig() {
  const repo = await project({ "src/a.txt": "one\n" });
  const model = new ModelServer();
  Object.assign(repo.env, {
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: "dummy-key",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
  });
  if (IS_WINDOWS) repo.env.Path += `;${dirname(CLAUDE)}`;
  else repo.env.PATH += `:${dirname(CLAUDE)}`;
  return {
    repo,
    model,
    write: (path: string, content: string) => call("Write", { file_path: join(repo.root, path), content }),
    ask: (prompt: string, ...flags: string[]) =>
      repo.finish([CLAUDE, "-p", prompt, "--permission-mode", "acceptEdits", ...flags]),
    sent: () => JSON.stringify(model.requests.findLast(({ tools }) => tools?.length)?.messages),
    [Symbol.dispose]() {
      model[Symbol.dispose]();
      repo[Symbol.dispose]();
    },
  };
}

test.skipIf(!CLAUDE)(
  "its turns are recorded, undone and resumed, and `init --remove` takes the hooks out",
  async () => {
    using claude = await rig();
    const { repo, model, write, ask } = claude;
    repo.json("init", "--global", "--agent", "claude", "--yes");
    model.script("Plant beans", write("src/beans.txt", "beans\n"), say("Beans are in."));
    model.script("Plant peas", write("src/peas.txt", "peas\n"), say("Peas are in."));
    await ask("Plant beans");
    await ask("Plant peas", "--continue");
    expect(repo.run("show", "2").stdout).toMatch(/Plant peas.*Peas are in\./s);
    expect(repo.run("blame", join("src", "beans.txt")).stdout).toContain("Plant beans");

    expect(await ask("mend undo", "--continue")).toContain("src/peas.txt");
    expect(repo.texts()).toEqual({ "src/a.txt": "one\n", "src/beans.txt": "beans\n" });
    await repo.finish([BINARY, "resume", "--", "-p", "What is planted?"]);
    expect(claude.sent()).toContain("Beans are in.");
    expect(claude.sent()).not.toContain("Peas are in.");
    expect(repo.json("timeline").turns.at(-1).preview).toBe("What is planted?");
    expect(repo.json("status").faults).toEqual([]);

    repo.json("init", "--global", "--remove", "--yes");
    expect(fs.existsSync(`${repo.home}/.claude/settings.json`)).toBe(false);
  },
);

test.skipIf(!CLAUDE)("its own log is imported, and `send` goes on from there", async () => {
  using claude = await rig();
  const { repo, model, write, ask } = claude;
  model.script("Plant beans", write("src/beans.txt", "beans\n"), say("Beans are in."));
  await ask("Plant beans");
  const [{ id: session }] = repo.json("import", "--latest").sessions;
  expect(repo.run("search", "--file", join("src", "beans.txt")).stdout).toContain("Plant beans");
  model.script("Water them", say("Watered."));
  await repo.send("Water them", "-s", session);
  expect(claude.sent()).toContain("Beans are in.");
  expect(repo.run("show", "2", "-s", session).stdout).toContain("Watered.");
});
