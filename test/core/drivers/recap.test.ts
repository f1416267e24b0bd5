import { expect, test } from "bun:test";
import { PROTOCOLS } from "../../support/agents/chat-protocols";
import { ChatServer, DUMMY_KEY, engineSite, runAsync, say } from "../../support/agents/engine";
import { type Sandbox, sandbox } from "../../support/sandbox";

const json = async (repo: Sandbox, ...args: string[]) => JSON.parse((await runAsync(repo, "--json", ...args)).stdout);

test.each([...PROTOCOLS])(
  "a recap over %s is made by the small model, and kept until the session changes",
  async (type) => {
    using repo = sandbox({ "a.txt": "a" });
    using model = new ChatServer(type);
    model.configure(repo);
    model.asides.push(say("First."), say("Second."), say("Third."), say("Fourth."));
    repo.turn("Rename the parser", { "a.txt": "b" });
    expect(model.requests).toHaveLength(0);

    expect(await runAsync(repo, "recap")).toEqual({ exitCode: 0, stdout: "First.\n", stderr: "" });
    expect(model.requests).toMatchObject([{ model: "small", key: DUMMY_KEY, tools: [] }]);
    expect(model.lastHistory.join()).toContain("Rename the parser");
    repo.json("label", "good");
    expect(await json(repo, "recap")).toMatchObject({ text: "First.", cached: true, model: "test/small" });
    expect(await json(repo, "recap", "--refresh")).toMatchObject({ text: "Second.", cached: false });
    repo.turn("Add a lexer", { "a.txt": "c" });
    expect((await json(repo, "recap")).text).toBe("Third.");
    repo.json("undo");
    expect((await json(repo, "recap")).text).toBe("Fourth.");
    expect(model.lastHistory.join()).not.toContain("lexer");
  },
);

test("a recap is made from the last 24,000 characters", async () => {
  using repo = sandbox({ "a.txt": "a" });
  using model = new ChatServer();
  model.configure(repo);
  repo.turn(`oldest ${"word ".repeat(6000)} older`, {});
  repo.turn("newest", {});
  await json(repo, "recap");
  const sent = model.requests[0]?.history[0]?.text;
  expect(sent).toHaveLength(24_000);
  expect(sent).toMatch(/older.*newest/s);
  expect(sent).not.toContain("oldest");
});

test("compare shows the recaps that exist, and asks for the others only with --recap", async () => {
  using repo = sandbox({ "a.txt": "a" });
  using model = new ChatServer();
  model.configure(repo);
  model.asides.push(say("It took the \u001b[2Jlong way."), say("It only began."));
  repo.turn("Begin", { "a.txt": "b" });
  const { session } = repo.json("fork");
  repo.turn("Go on", { "a.txt": "c" });
  await json(repo, "recap");

  expect((await runAsync(repo, "compare")).stdout).toEndWith(
    `Recap of ${session}:\n  It took the \\u001b[2Jlong way.\n`,
  );
  expect(model.requests).toHaveLength(1);
  expect((await json(repo, "compare", "--recap")).sessions[0].recap).toBe("It only began.");
  expect(model.requests).toHaveLength(2);
});

test.each([
  ["purge", "--text", "hunter-two", "--yes"],
  ["session", "delete", "--yes"],
])("%s %s leaves no recap behind", async (...args) => {
  using site = engineSite();
  site.repo.turn("Log in with hunter-two", {});
  site.model.asides.push(say("A paraphrase."));
  await site.json("recap");
  const holders = () => site.repo.exec(["grep", "-rl", "A paraphrase", ".git"]).stdout;
  expect(holders()).not.toBe("");
  site.repo.json(...args);
  expect(holders()).toBe("");
});

test("an automatic title is stripped of its dress, and gives way to a rename in the meantime", async () => {
  using site = engineSite();
  const title = () => site.repo.json("sessions").sessions[0].title;
  site.repo.turn("Fix it", {});
  const renaming = () => site.repo.json("session", "rename", "Mine") && say("Too late");
  site.model.asides.push(say('<think>Hm</think>\n**Title:** "Fix the parser."\nI hope that helps.'), renaming);
  await site.json("session", "rename", "--auto");
  expect(title()).toBe("Fix the parser");
  await site.json("session", "rename", "--auto");
  expect(title()).toBe("Mine");
});
