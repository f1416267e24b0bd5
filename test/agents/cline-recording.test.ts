import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { call, say, USAGE } from "../support/agents/gemini-model";
import { BINARY } from "../support/sandbox";
import { spoken } from "../support/scenarios/recording";
import { start } from "../support/scenarios/sending";
import { Cline, shell } from "./cline";

test("a sub-agent and a teammate are recorded and counted, and their changes are undone with the turn", async () => {
  await using cline = new Cline();
  const { repo, model } = cline;
  model.script("Child job", shell("touch child.txt"), say("Child done."));
  model.script("Mate job", shell("touch mate.txt"), say("Mate done."));
  await cline.ask(
    "Delegate it",
    call("spawn_agent", { systemPrompt: "Help.", task: "Child job" }),
    call("team_spawn_teammate", { agentId: "mate", rolePrompt: "Help." }),
    call("team_run_task", { agentId: "mate", task: "Mate job" }),
    say("All done."),
  );
  const { usage, subAgents } = repo.json("show");
  expect(subAgents.map(({ items }) => items.at(-1).text)).toEqual(["Child done.", "Mate done."]);
  expect([usage.input, usage.cacheRead]).toEqual([8 * USAGE.input, 8 * USAGE.cacheRead]);
  expect(repo.json("undo")).toMatchObject({ complete: true, files: { removed: ["child.txt", "mate.txt"] } });
});

test("a hook that outlasts Cline's three seconds still comes before the model, and its briefing arrives", async () => {
  await using cline = new Cline();
  const { repo, model } = cline;
  await cline.ask("First job", shell("touch one.txt"), say("One."));
  repo.turn("By another hand", "touch other.txt");
  const ready = repo.json("resume");
  const slow = `${repo.base}/slow`;
  const script = `#!/bin/sh\ntest -e ${slow}.ran || { touch ${slow}.ran; sleep 3.5; }\nexec ${BINARY} "$@"\n`;
  writeFileSync(slow, script, { mode: 0o755 });
  const plugin = ".cline/plugins/mendcode.js";
  repo.write({ [plugin]: repo.read(plugin).replace(/^const PROGRAM = .*/m, `const PROGRAM = "${slow}";`) });

  await cline.run(ready, "Slow job", shell("touch two.txt"), { status: 400, message: "Scripted refusal" });
  expect(JSON.stringify(model.requests.at(-2).contents)).toMatch(/Slow job.*By another hand/);
  expect(repo.json("show")).toMatchObject({ outcome: "failed", error: { message: "Scripted refusal" } });
  expect(spoken(repo).slice(0, 2)).toEqual(["user_message: Slow job", "tool: run_commands"]);
  expect(repo.json("undo").files.removed).toEqual(["two.txt"]);
});

test("`send` allows no more than Cline's settings, nothing in a read-only fork, and needs a key", async () => {
  await using cline = new Cline();
  const { repo, model } = cline;
  const settings = `${repo.home}/.cline/data/settings/global-settings.json`;
  repo.write({ [settings]: '{"toolAutoApprove":false}' });
  model.script("Touch it", shell("touch one.txt"));
  const { stderr } = await start(repo, "send", "Touch it", "--agent", "cline").done;
  expect(stderr).toContain("did not allow: run_commands");

  repo.json("fork", "--read-only");
  const ready = repo.json("resume");
  expect(ready.argv).toContain("--plan");
  await cline.run(ready, "Try again", shell("touch one.txt"));
  expect([model.seen.includes("read-only fork"), repo.exists("one.txt")]).toEqual([true, false]);

  repo.env.CLINE_API_KEY = undefined;
  expect(repo.refusal("send", "Once more")).toMatchObject({
    code: "unsupported",
    hint: expect.stringContaining("CLINE_API_KEY"),
  });
});
