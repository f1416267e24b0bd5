/** What was under way when the release last ran: restores, turns and queued prompts. */
import { expect, test } from "bun:test";
import { ChatServer, call } from "../support/agents/engine";
import { HookSession } from "../support/agents/hooks";
import { spoken } from "../support/scenarios/recording";
import { PNG, result } from "../support/scenarios/sending";
import { Fixture } from "./fixture";

test.each(["restore-part-way", "restore-before-commit"])("the undo of %s is rolled back", (name) => {
  using repo = new Fixture(name);
  expect(repo.prompts()).toEqual(["First", "Upheaval"]);
  expect(repo.state()).toEqual(repo.expected.notUndone);
  repo.json("undo", "--force");
  expect(repo.state()).toEqual(repo.expected.undone);
  expect(repo.fsck()).toBe("");
});

test("an undo that passed its commit point is finished, and its safety copy holds the edit that it overwrote", () => {
  using repo = new Fixture("restore-after-commit");
  expect(repo.prompts()).toEqual(["First"]);
  expect(repo.state()).toEqual(repo.expected.undone);
  expect(repo.git("log", "-1", "--format=%s", `mendcode/sessions/${repo.ids.session}`)).not.toBe("Upheaval");
  repo.json("recover", repo.json("recover").copies[0].id);
  expect(repo.state()).toEqual(repo.expected.notUndone);
  expect(repo.fsck()).toBe("");
});

test("a held queue lists its prompts, and sends each as typed, with its model and permissions", async () => {
  using repo = new Fixture("queue");
  using model = new ChatServer();
  model.configure(repo);
  expect(repo.json("queue")).toMatchObject({
    held: true,
    prompts: [{ text: "Connect with DB_PASSWORD=‹secret›" }, { text: "Write it down" }],
  });
  const retry = await result(repo, "send", "Answer once", "--request-id", "first");
  expect([retry.turn, retry.text, model.requests]).toEqual([1, "The first answer.", []]);

  model.script("Write it down", call("write", { path: "down.txt", content: "written" }));
  expect(await result(repo, "queue", "send")).toMatchObject({
    exitCode: 0,
    turns: [{ turn: 3 }, { turn: 4 }],
    held: 0,
  });
  for (const text of ["Connect with DB_PASSWORD=queued-Fixture-1", "The attached trace.", PNG.toBase64()])
    expect(JSON.stringify(model.requests[0].body)).toContain(text);
  expect(model.requests.map((request) => request.model)).toEqual(["main", "other", "other"]);
  expect(repo.read("down.txt")).toBe("written");
  expect(repo.git("cat-file", "--batch-all-objects", "--batch")).not.toContain("queued-Fixture-1");
});

test("an agent that is still in its call ends the turn by its hooks, and that can be undone call by call", () => {
  using repo = new Fixture("running-hooks", { alive: true });
  const { conversation, prompt, call } = repo.ids;
  expect(repo.refusal("undo").code).toBe("busy");
  const agent = new HookSession(repo);
  const fields = { session_id: conversation, transcript_path: repo.logOf(conversation), prompt_id: prompt };
  agent.send("PostToolUse", { ...fields, tool_name: "Bash", tool_input: {}, tool_use_id: call });
  agent.send("Stop", { ...fields, last_assistant_message: "Counted." });
  expect(repo.json("show")).toMatchObject({ number: 2, outcome: "completed" });
  expect(spoken(repo)).toEqual(["user_message: Count on", "tool: Write", "tool: Bash", "agent_message: Counted."]);
  repo.json("undo", "--part", "2");
  expect(repo.state()).toEqual({ "n.txt": "file 644 2\n" });
  repo.json("undo");
  expect(repo.state()).toEqual({ "n.txt": "file 644 1\n" });
});

test("a turn whose agent died in a call is closed with what its log holds, and can be undone", () => {
  using repo = new Fixture("running-hooks");
  // Nobody saw the call end, so what changed after it began may be the user's.
  expect(repo.refusal("undo").message).toContain("It is not known who changed n.txt, new.txt");
  repo.json("undo", "--force");
  expect(repo.state()).toEqual({ "n.txt": "file 644 1\n" });
  expect(repo.json("show", "2").outcome).toBe("interrupted");
  expect(spoken(repo, "2")).toEqual(["user_message: Count on", "tool: Write", "tool: Bash"]);
});

test("a turn of a send that is alive is left running", () => {
  using repo = new Fixture("running-send", { alive: true });
  expect(repo.refusal("undo").code).toBe("busy");
  expect(repo.json("queue")).toMatchObject({ held: false, prompts: [{ text: "Afterwards" }] });
});

test("a turn whose send died is closed with its checkpoint, and can be undone", async () => {
  using repo = new Fixture("running-send");
  using model = new ChatServer();
  model.configure(repo);
  expect(await result(repo, "wait")).toMatchObject({ turn: 1, outcome: "interrupted", held: 1 });
  expect(spoken(repo)).toEqual([
    "user_message: Count to one",
    "agent_message: I will count.",
    "tool: write",
    "tool: shell",
    "user_message: Steered with DB_PASSWORD=‹secret:1›",
  ]);
  repo.json("undo");
  expect(repo.state()).toEqual({ "n.txt": "file 644 0\n" });
  expect(await result(repo, "queue", "send")).toMatchObject({ exitCode: 0, turn: 2 });
  expect(model.lastHistory).toEqual(["user: Afterwards"]);
});

test("a prompt that was joining a turn when its send died waits again", async () => {
  using repo = new Fixture("running-steered");
  expect(await result(repo, "wait")).toMatchObject({ turn: 1, outcome: "interrupted", held: 2 });
  expect(repo.json("queue").prompts).toMatchObject([
    { text: "Steered with DB_PASSWORD=‹secret›", agent: "claude" },
    { text: "Afterwards", agent: "claude" },
  ]);
  expect(repo.json("undo", "--force").files.removed).toEqual(["n.txt"]);
});
