import { expect, test } from "bun:test";
import { call, say } from "../../support/agents/engine";
import { engineProject } from "../../support/scenarios/queueing";
import { allObjects, fakeToken, spoken } from "../../support/scenarios/recording";
import { PNG, result, start } from "../../support/scenarios/sending";

test("send streams the reply, and records the turn with a snapshot at each call", async () => {
  using project = engineProject();
  const { repo, model } = project;
  const write = (path: string) => call("write", { path, content: "new\n" });
  model.script("Add two", write("a.txt"), write("b.txt"), say("Added \u001b[2Jboth."));
  expect(await start(repo, "send", "Add two", "--allow", "write").done).toEqual({
    exitCode: 0,
    stdout: "Added \\u001b[2Jboth.\n",
    stderr: `Turn 1 on builtin: Add two\nwrite a.txt\nwrite b.txt\nRecorded turn 1 of session "Add two" (${repo.json("show").session}).\n`,
  });
  expect(repo.json("undo", "--part", "2").files.removed).toEqual(["b.txt"]);
  expect(repo.fsck()).toBe("");
});

test("off a terminal, what --allow does not name is denied", async () => {
  using project = engineProject();
  const { repo, model } = project;
  model.script("Run it", call("shell", { command: "touch ran" }));
  expect((await start(repo, "send", "Run it", "--allow", "write").done).stderr).toContain("--allow command");
  expect(repo.exists("ran")).toBe(false);
});

test("a session keeps its agent and model when the default changes", async () => {
  using project = engineProject();
  const { repo, model } = project;
  await result(repo, "send", "One", "--model", "test/other");
  model.configure(repo, {}, { send: { agent: "nobody" } });
  expect(await result(repo, "send", "Two")).toMatchObject({ exitCode: 0, turn: 2, agent: "builtin" });
  expect(model.requests.map((request) => request.model)).toEqual(["other", "other"]);
  expect(repo.refusal("send", "Three", "--new").message).toBe('There is no agent "nobody".');
  expect(repo.json("sessions").sessions).toHaveLength(1);
});

test("a request id makes a retry harmless, with --new too", async () => {
  using project = engineProject();
  const { repo, model } = project;
  const args = ["send", "Once", "--new", "--request-id", "job-1"];
  const [first, second] = await Promise.all([result(repo, ...args, "--wait"), result(repo, ...args, "--wait")]);
  const same = { exitCode: 0, session: first.session, turn: 1, text: "Done." };
  expect([first, second, await result(repo, ...args)]).toMatchObject([same, same, { ...same, repeated: true }]);
  expect(model.requests).toHaveLength(1);
  expect(repo.refusal("send", "Another", "--request-id", "job-1").code).toBe("conflict");
});

test("a model's refusal is a failed turn with the usual error", async () => {
  using project = engineProject();
  const { repo, model } = project;
  model.script("Try", { status: 400, message: "No such thing" });
  const failed = {
    exitCode: 1,
    turn: 1,
    outcome: "failed",
    error: { message: expect.stringContaining("No such thing") },
  };
  expect(await result(repo, "send", "Try")).toMatchObject(failed);
  expect(await result(repo, "wait")).toMatchObject(failed);
});

test("a merged fork's digest goes with the next prompt, once", async () => {
  using project = engineProject();
  const { repo, model } = project;
  const { session } = await result(repo, "send", "Begin");
  const fork = repo.json("fork", "--worktree").session;
  expect(await result(repo, "send", "A side question", "-s", fork)).toMatchObject({ session: fork, turn: 2 });
  repo.json("merge", fork, "--context-only");
  expect(await result(repo, "send", "Go on")).toMatchObject({ session, turn: 2 });
  expect(model.lastHistory.join()).toContain("A side question");
  expect(JSON.parse(repo.git("show", `mendcode/journal/${session}:head.json`)).digests).toBeUndefined();
});

test("an undone prompt is the draft, attachments included, until it is sent", async () => {
  using project = engineProject();
  const { repo, model } = project;
  repo.write({ "../dot.png": PNG, "../notes.txt": "attached words" });
  await result(repo, "send", "Look at these", "--attach", "../dot.png", "--attach", "../notes.txt");
  repo.json("undo");
  expect(repo.json("sessions").sessions[0].draft).toBe("Look at these");
  repo.write({ "../dot.png": null, "../notes.txt": null });
  repo.env.EDITOR = "printf ', again' >>";
  expect((await start(repo, "send", "--draft").done).exitCode).toBe(0);
  expect(spoken(repo)[0]).toBe("user_message: Look at these, again");
  const sent = JSON.stringify(model.requests[1]?.body);
  for (const part of ["attached words", PNG.toBase64()]) expect(sent).toContain(part);
  expect(repo.refusal("send", "--draft").message).toBe("This session has no draft.");
});

test("a handoff's goal reaches the model as typed, but an undone secret is not made up", async () => {
  using project = engineProject();
  const { repo, model } = project;
  await result(repo, "send", "Begin");
  repo.write({ "../notes.txt": `attached ${fakeToken("xY7")}` });
  repo.json("handoff", `Deploy with ${fakeToken()}`, "--attach", "../notes.txt");
  expect((await result(repo, "send", "--draft")).exitCode).toBe(0);
  expect(model.lastHistory.join()).toContain(`Deploy with ${fakeToken()}`);
  for (const token of [fakeToken(), fakeToken("xY7")]) expect(allObjects(repo)).not.toContain(token);
  repo.json("undo");
  expect(repo.refusal("send", "--draft").message).toContain("placeholder");
});

test.each([
  [["send"], 2, "Give the prompt"],
  [["send", " "], 1, "The prompt is empty."],
  [["send", "Hi", "--mode", "later"], 2, "--mode takes auto, queue, steer, restart"],
  [["send", "Hi", "--allow", "all"], 2, "--allow takes write, command, session"],
  [["send", "Hi", "--attach", "gone.png"], 1, "There is no file gone.png"],
  [["send", "Hi", "--attach", ".git/index"], 1, "is not text, an image or a PDF"],
  [["send", "Hi", "--agent", "codex"], 1, "codex is not on PATH"],
])("%j is refused, and starts no session", (args, exitCode, message) => {
  using project = engineProject();
  const { repo } = project;
  const { PATH } = repo.env;
  repo.env.PATH = repo.home;
  expect(repo.run(...args)).toMatchObject({ exitCode, stderr: expect.stringContaining(message) });
  repo.env.PATH = PATH;
  expect(repo.git("for-each-ref", "refs/mendcode")).toBe("");
});
