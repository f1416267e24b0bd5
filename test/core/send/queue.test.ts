import { expect, test } from "bun:test";
import { call, say } from "../../support/agents/engine";
import { BINARY, type Sandbox } from "../../support/sandbox";
import { engineProject } from "../../support/scenarios/queueing";
import { allObjects, fakeToken, inTime, spoken } from "../../support/scenarios/recording";
import { result } from "../../support/scenarios/sending";

const texts = (repo: Sandbox) => repo.json("queue").prompts.map(({ text }: { text: string }) => text);
const asked = (repo: Sandbox, turn: number) => spoken(repo, String(turn)).filter((line) => line.startsWith("user"));

test("prompts that wait together start one turn, and one for another model keeps its own", async () => {
  using project = engineProject({ send: { policy: "after-response" } });
  const { repo, model } = project;
  const { open, done } = await project.busy();
  expect(repo.json("send", "A")).toMatchObject({ turn: null, queued: { position: 1, policy: "after-response" } });
  repo.json("send", "B");
  repo.json("send", "C", "--model", "test/other");
  model.script("C", say("The last."));
  const waiting = result(repo, "wait");
  open();
  expect(await done).toMatchObject({ exitCode: 0, turn: 1, turns: [{ turn: 1 }, { turn: 2 }, { turn: 3 }] });
  expect(await waiting).toMatchObject({ exitCode: 0, turn: 3, text: "The last." });
  expect([asked(repo, 2), asked(repo, 3)]).toEqual([["user_message: A", "user_message: B"], ["user_message: C"]]);
  expect(model.requests.at(-1)?.model).toBe("other");
});

test("by default a prompt joins the running turn after its tool results", async () => {
  using project = engineProject();
  const { repo } = project;
  const { open, done } = await project.busy();
  repo.json("send", "Later", "--mode", "queue");
  expect(repo.json("send", "Now").queued).toMatchObject({ position: 1, policy: "after-tools", joinsTurn: true });
  open();
  await done;
  expect(spoken(repo, "1")).toEqual(["user_message: Work", "tool: shell", "user_message: Now", "agent_message: Done."]);
  expect(asked(repo, 2)).toEqual(["user_message: Later"]);
});

test("restart interrupts the turn, drops its late reply, and goes first", async () => {
  using project = engineProject();
  const { repo, model } = project;
  const [asking, late] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  model.script("Slow", async () => {
    asking.resolve();
    await late.promise;
    return say("Too late.");
  });
  model.script("Instead", () => {
    late.resolve();
    return say("Right away.");
  });
  const first = result(repo, "send", "Slow");
  await inTime(asking.promise, "the engine's request");
  expect(await result(repo, "send", "Instead", "--mode", "restart", "--wait")).toMatchObject({
    turn: 2,
    text: "Right away.",
  });
  expect(await first).toMatchObject({ exitCode: 1, outcome: "interrupted", held: 0 });
  expect(allObjects(repo)).not.toContain("Too late.");
});

test("queue edits, moves, drops, steers and sends now", async () => {
  using project = engineProject();
  const { repo } = project;
  const { done } = await project.busy();
  const [, b] = ["A", "B", "C", "D"].map((text) => repo.json("send", text, "--mode", "queue").queued.id);
  repo.json("queue", "edit", b, "B2");
  repo.json("queue", "move", "1", "9");
  repo.json("queue", "drop", "2");
  expect(texts(repo)).toEqual(["B2", "D", "A"]);
  repo.json("queue", "steer", "2");
  expect(texts(repo)).toEqual(["D", "B2", "A"]);
  expect(repo.refusal("queue", "drop", "4").code).toBe("not_found");
  repo.json("queue", "send", "3");
  expect((await done).turns).toMatchObject([{ outcome: "interrupted" }, { outcome: "completed" }]);
  expect(asked(repo, 2)).toEqual(["user_message: A", "user_message: D", "user_message: B2"]);
});

test("a queued secret stays out of git, and reaches the model as typed", async () => {
  using project = engineProject();
  const { repo, model } = project;
  const { open, done } = await project.busy();
  const { session } = repo.json("send", `Use ${fakeToken()}`, "--mode", "queue");
  expect(texts(repo)).toEqual(["Use ‹secret›"]);
  expect(repo.sh("find .git/mendcode/unsent -type f ! -perm 600")).toBe("");
  open();
  await done;
  expect(model.lastHistory.at(-1)).toBe(`user: Use ${fakeToken()}`);
  expect(allObjects(repo)).not.toContain(fakeToken());
  expect(repo.sh(`ls -A .git/mendcode/unsent/${session}`)).toBe("");
});

test("a prompt whose secret was lost with the cache is not sent with a placeholder", async () => {
  using project = engineProject();
  const { repo } = project;
  const { done } = await project.busy();
  repo.json("send", `Use ${fakeToken()}`, "--mode", "queue");
  await Promise.all([result(repo, "cancel"), done]);
  repo.write({ ".git/mendcode": null });
  expect(repo.refusal("queue", "send").message).toContain("are gone");
  repo.json("queue", "edit", "1", "Use nothing");
  expect(await result(repo, "queue", "send")).toMatchObject({ exitCode: 0, turn: 2 });
});

test("a prompt that is allowed more than the running turn gets a turn of its own", async () => {
  using project = engineProject();
  const { repo, model } = project;
  const { open, done } = await project.busy();
  model.script("Write", call("write", { path: "new.txt", content: "new" }));
  expect(repo.json("send", "Write", "--allow", "write").queued.joinsTurn).toBe(false);
  open();
  await done;
  expect([asked(repo, 2), repo.read("new.txt")]).toEqual([["user_message: Write"], "new"]);
});

test("a prompt whose agent cannot run stays in the queue, and costs no other prompt or answer", async () => {
  using project = engineProject({ acp: { gone: ["only-in-that-terminal"] } });
  const { repo } = project;
  const { open, done } = await project.busy();
  repo.sh("mkdir ~/bin; ln -s /bin/sh ~/bin/only-in-that-terminal");
  repo.ok([BINARY, "send", "Elsewhere", "--agent", "gone"], { env: { PATH: `${repo.home}/bin:${repo.env.PATH}` } });
  open();
  expect(await done).toMatchObject({ exitCode: 0, turns: [{ outcome: "completed" }], held: 1 });
  expect(repo.run("status").stdout).toMatch(/Queue +1 prompt, held/);
  expect(repo.refusal("queue", "send")).toMatchObject({
    message: expect.stringContaining("only-in-that-terminal is not on PATH"),
    hint: expect.stringContaining("queue drop"),
  });
  expect(await result(repo, "send", "Behind")).toMatchObject({ exitCode: 1, queued: { position: 2 }, held: 2 });
  repo.json("queue", "drop", "1");
  expect(await result(repo, "queue", "send")).toMatchObject({ exitCode: 0, turn: 2 });
  expect(asked(repo, 2)).toEqual(["user_message: Behind"]);
});

test("an empty name is no model", () => {
  using project = engineProject();
  expect(project.repo.refusal("send", "Go", "--model", "").message).toBe("The name of the model is empty.");
});
