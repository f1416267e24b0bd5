import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { type Sandbox, sandbox } from "../../support/sandbox";

function twoTurns(repo: Sandbox): HookSession {
  const agent = new HookSession(repo);
  for (const [prompt, file] of [
    ["First wish", "one.txt"],
    ["Second wish", "two.txt"],
  ] as const) {
    agent.prompt(prompt);
    agent.write({ [file]: "new\n" });
    agent.stop();
  }
  return agent;
}

/** What goes to the model with a whole turn's prompt. */
function toldWith(agent: HookSession, ending: "stop" | "fail" = "stop"): string {
  agent.prompt("Go on");
  if (ending === "stop") agent.stop();
  else agent.send("StopFailure", { error: "overloaded" });
  return agent.answer.hookSpecificOutput?.additionalContext ?? "";
}

test("after an undo the report says that the model remembers, and the next prompt tells it, once", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = twoTurns(repo);
  expect(repo.json("undo").modelRemembers).toBe(true);
  expect(toldWith(agent)).toContain('Turn 2 ("Second wish") was taken back. Files put back: two.txt');
  expect(toldWith(agent)).toBe("");
});

test("a fork's model is told once that it works in another checkout, and not after a fork in place", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  twoTurns(repo);
  const { directory } = repo.json("fork", "--worktree");
  const agent = new HookSession(repo, directory);
  const note = `> ${directory}\n</mendcode-fork>`;
  expect(toldWith(agent, "fail")).toContain(note);
  expect(toldWith(agent)).toContain(note);
  expect(toldWith(agent)).toBe("");
  repo.json("fork");
  expect(toldWith(new HookSession(repo))).toStartWith("<mendcode-digest");
});

test("there is nothing to tell after an undo that was redone, and no model to remember a command's turn", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = twoTurns(repo);
  repo.json("undo", "1");
  repo.json("redo");
  repo.turn("By hand", "echo b > b.txt");
  expect(repo.json("undo").modelRemembers).toBe(false);
  expect(toldWith(agent)).toBe("");
});

test("the model is told when the files stayed, and when only part of a turn went", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = twoTurns(repo);
  repo.json("undo", "--keep-files");
  expect(toldWith(agent)).toContain("Its changes stay in: two.txt");
  agent.prompt("Two calls");
  agent.write({ "x.txt": "x\n", "y.txt": "y\n" });
  agent.stop();
  repo.json("undo", "--part", "2");
  expect(toldWith(agent)).toContain("its changes from tool call 2 on were taken back");
  expect(toldWith(agent)).toBe("");
});

test("an agent is told of just the turns that it missed, and again if the turn that told it failed", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = twoTurns(repo);
  repo.turn("Done elsewhere", "echo b > b.txt");
  const first = toldWith(agent, "fail");
  expect(first).toContain("Done elsewhere");
  expect(first).not.toContain("Second wish");
  expect(toldWith(agent, "fail")).toContain("Done elsewhere");
  expect(toldWith(agent)).toContain("Done elsewhere");
  expect(toldWith(agent)).toBe("");
});

test("a cap of 0 turns digests off, and still tells of an undo", () => {
  using repo = sandbox({ ".mendcode.yaml": "handoffTokenCap: 0\n" });
  const agent = twoTurns(repo);
  repo.json("undo");
  repo.turn("Done elsewhere", "echo b > b.txt");
  const told = toldWith(agent);
  expect(told).toContain("was taken back");
  expect(told).not.toContain("Done elsewhere");
});

test("commands typed at the agent's prompt are answered by the hook and are no turns", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = twoTurns(repo);
  const type = (prompt: string) =>
    JSON.parse(agent.send("UserPromptSubmit", { prompt, prompt_id: crypto.randomUUID() }).stdout || "{}");

  expect(type("/timeline")).toMatchObject({ decision: "block", reason: expect.stringContaining("Second wish") });
  expect(type("/undo").reason).toMatch(/^Undid turn 2.*still remembers turn 2.*\/resume [\da-f-]{36}$/ms);
  expect(repo.exists("two.txt")).toBe(false);
  expect(type("mend redo").reason).toMatch(/^Redid turn 2[\s\S]*two\.txt[^\n]*$/);
  expect(type("/undo 9").reason).toContain('no turn "9"');
  expect(repo.json("status")).toMatchObject({ turns: 2, running: null, faults: [] });
  expect(type("mend undo handling in the editor")).toEqual({});
  expect(repo.json("status").running.turn).toBe(3);
});
