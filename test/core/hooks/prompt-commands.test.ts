import { expect, test } from "bun:test";
import { launcher } from "../../../core/agents/claude/launcher";
import { ourCommand } from "../../../core/agents/shared/our-command";
import { mayRepeat } from "../../../core/resume/reopen";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, sandbox } from "../../support/sandbox";

test.each([
  ["mend diff", ["diff"]],
  ["mend diff 2..4 --stat", ["diff", "2..4", "--stat"]],
  ["mend fork 1 --no-copy", ["fork", "1", "--no-copy"]],
  ["mend label tests-pass --turn 2", ["label", "tests-pass", "--turn", "2"]],
  ["mend label", undefined],
  ["mend label alignment in the form", undefined],
  ["mend diff output of the parser", undefined],
  ["mend fork --setup rm", undefined],
  ["/diff", undefined],
  ["/mend diff 2", ["diff", "2"]],
])("the prompt %j is the command %j", (prompt, words) => {
  expect(ourCommand(prompt)).toEqual(words);
});

test.each([
  [[], true],
  [["--model", "opus", "--verbose", "--effort=high"], true],
  [["Fix it"], false],
  [["--verbose", "continue"], false],
])("an agent's arguments %j may be given again: %p", (args, isRepeatable) => {
  expect(mayRepeat(args)).toBe(isRepeatable);
});

test("diff, label and fork act on the conversation's own session, and make no turn", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = new HookSession(repo);
  const session = agent.prompt("Count");
  agent.shell("seq 1000 > n.txt");
  agent.stop();
  repo.turn("Another session", "touch other.txt", "--new");
  const typed = (prompt) => JSON.parse(agent.send("UserPromptSubmit", { prompt }).stdout).reason;

  expect(typed("mend diff")).toMatch(/n\.txt.*\+150\n.*more lines\. `mendcode diff` shows all\.$/s);
  typed("mend label good");
  expect(typed("mend fork")).toContain(`in ${repo.root}-count-fork`);
  expect(repo.json("timeline", session).turns).toMatchObject([{ label: "good" }]);
  expect([repo.exists("../project-count-fork/n.txt"), repo.exists("other.txt")]).toEqual([true, true]);
});

test("an agent that `resume` did not start itself is not promised a reopening", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = new HookSession(repo);
  agent.prompt("One");
  agent.stop();
  repo.env.MENDCODE_REOPENER = "1";
  expect(JSON.parse(agent.send("UserPromptSubmit", { prompt: "/undo" }).stdout).reason).toContain("still remembers");
});

test("what an earlier pi extension has let through to the model is a turn, whatever it says", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const stdin = JSON.stringify({ event: "prompt", session: "s", cwd: repo.root, prompt: "p", text: "mend diff" });
  expect([repo.ok([BINARY, "hook", "pi"], { stdin }), repo.json("status").running.preview]).toEqual(["", "mend diff"]);
});

test("from a repository inside a recorded folder, the way to its turns is shown", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.sh("git init -q api");
  repo.turn("Both", "echo new > api/f.txt");
  expect(repo.refusal("-C", "api", "undo").hint).toContain(`-C ${repo.root}`);
  expect(repo.run("-C", "api", "blame", "f.txt:1").stderr).toContain(`-C ${repo.root}`);
});

test("an answer is no longer than a screen can take, and advises only on what was done", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = new HookSession(repo);
  for (const name of ["long", "other"]) {
    agent.prompt(name);
    agent.write({ [name]: "x".repeat(100_000) });
    agent.stop();
  }
  repo.json("undo");
  const typed = (prompt, by = agent) => JSON.parse(by.send("UserPromptSubmit", { prompt }).stdout).reason;
  expect(typed("mend diff 1").length).toBeLessThan(1000);
  expect(typed("mend fork 9")).not.toContain("To open a fork");
  expect(typed("mend label good")).not.toContain("remembers");
  expect(typed("/undo", new HookSession(repo))).toMatch(/Undid turn 1.*has no turn yet, so that was session "long"/s);
});

test.each([
  [["--verbose"], ["--verbose"]],
  [
    ["--permission-mode", "acceptEdits", "--model", "opus"],
    ["--model", "opus"],
  ],
  [["--permission-mode=acceptEdits"], []],
  [["--dangerously-skip-permissions"], ["--allow-dangerously-skip-permissions"]],
])("started with %j, Claude Code is opened again in the mode that it was in", (args, kept) => {
  expect(launcher.argsInMode(args, "plan")).toEqual([...kept, "--permission-mode=plan"]);
});

test("the model is not told that a hand edit was put back, or was the turn's", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = new HookSession(repo);
  agent.prompt("Write");
  agent.write({ "theirs.txt": "new\n" });
  repo.write({ "mine.txt": "new\n" });
  agent.stop();
  repo.json("undo");
  agent.prompt("Go on");
  agent.write({ "more.txt": "new\n" });
  repo.write({ "mine.txt": "changed\n" });
  agent.stop();
  expect(agent.answer.hookSpecificOutput.additionalContext).toContain("Files put back: theirs.txt\n");
  repo.json("handoff", "Carry on");
  const next = new HookSession(repo);
  next.prompt("Carry on");
  expect(next.answer.hookSpecificOutput.additionalContext).toContain("Edited: more.txt\n");
});
