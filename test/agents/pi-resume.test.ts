import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { call, say, think, USAGE } from "../support/agents/model-server";
import { allObjects, fakeToken, inTime, spoken } from "../support/scenarios/recording";
import { Pi, shell, write } from "./pi";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

test("pi's turns are recorded, and a resume holds just the live ones, with or without pi's own log", async () => {
  await using pi = new Pi();
  const { repo, model } = pi;
  let running = pi.start();
  const edit = call("edit", { path: "greet.txt", edits: [{ oldText: "hello", newText: "HELLO" }] });
  model.script("Shout it", [...think("Capitals will do.", "c2lnbmVk"), ...edit], say("It is loud now."));
  const images = [{ type: "image", data: PIXEL, mimeType: "image/png" }];
  await running.settled(() => running.send("prompt", { message: "Shout it", images }));
  const afterFirst = repo.state();
  await running.ask("Add two files", write("one.txt", "1\n"), shell("echo 2 > two.txt; exit 3"), say("Both added."));
  const log = await running.log();
  await running.quit();

  const { session } = repo.json("timeline");
  expect(spoken(repo, "1")).toEqual([
    ...["user_message: Shout it", "reasoning: Capitals will do."],
    ...["tool: edit", "agent_message: It is loud now."],
  ]);
  expect(repo.json("show", "1").items[0].attachments).toMatchObject([{ mime: "image/png" }]);
  expect(repo.json("show", "2")).toMatchObject({
    outcome: "completed",
    model: "scripted",
    usage: { input: 3 * USAGE.input, output: 3 * USAGE.output, cacheRead: 3 * USAGE.cacheRead },
    items: [{}, { status: "completed" }, { status: "failed", text: expect.stringContaining("code 3") }, {}],
  });
  expect(repo.json("undo", "--part", "2").files.removed).toEqual(["two.txt"]);
  repo.json("redo");

  const original = repo.read(log);
  repo.json("undo");
  expect(repo.state()).toEqual(afterFirst);
  repo.json("resume");
  repo.json("redo");
  running = pi.resume();
  expect(await running.ask("Ask after redo")).toMatch(/It is loud now.*Both added/);
  await running.quit();
  const continued = repo.read(log);
  expect(continued).toStartWith(original);

  repo.json("undo");
  repo.json("undo");
  running = pi.resume();
  const afterUndo = await running.ask("Ask after undo", say("Fourth reply."));
  await running.quit();
  expect(afterUndo).toMatch(/Shout it.*c2lnbmVk.*It is loud now/);
  expect(afterUndo).not.toMatch(/Add two files|Both added|after redo/);
  expect(repo.read(log)).toBe(continued);

  rmSync(`${pi.folder}/sessions`, { recursive: true });
  running = pi.resume();
  const afterLoss = await running.ask("Ask with no log");
  expect(afterLoss).toMatch(/Shout it.*It is loud now.*Fourth reply/);
  expect(afterLoss).toContain(PIXEL);
  expect(afterLoss).not.toMatch(/Add two files|Both added/);
  const turns = [false, true, true, false, false].map((reverted) => ({ agent: "pi", reverted }));
  expect(repo.json("timeline")).toMatchObject({ session, turns });
  expect(repo.json("status").faults).toEqual([]);
});

test("a resumed fork edits its own worktree, and a read-only one cannot write", async () => {
  await using pi = new Pi();
  const { repo, model } = pi;
  const parent = pi.start();
  await parent.ask("Write one", write("one.txt", "1\n"), say("First reply."));
  await parent.ask("Write two", write("two.txt", "2\n"), say("Second reply."));
  const before = repo.state();

  const fork = repo.json("fork", "1", "--worktree");
  const sent = await pi.resume(fork.directory).ask("Try another way", write("other.txt", "o\n"), shell("touch made"));
  expect(sent).toContain("First reply.");
  expect(sent).not.toContain("Write two");
  expect(JSON.stringify(model.requests.at(-1))).toContain(fork.directory);
  expect(repo.git("-C", fork.directory, "status", "--short")).toBe("?? made\n?? one.txt\n?? other.txt");
  expect(repo.state()).toEqual(before);
  expect(repo.json("-C", fork.directory, "timeline")).toMatchObject({
    session: fork.session,
    turns: [{}, { files: 2 }],
  });

  repo.json("fork", "--read-only");
  const { argv } = repo.json("resume");
  // Started without the flags, it is stopped by the hook.
  const unflagged = pi.start(argv.slice(1, 3));
  expect(await unflagged.ask("Write anyway", write("no.txt", "no\n"))).toContain("read-only fork");
  await unflagged.quit();
  await pi.start(argv.slice(1)).ask("Write regardless", shell("touch no.txt"));
  expect(model.requests.at(-1)?.tools?.map(({ name }) => name)).toEqual(["read", "grep", "find", "ls"]);
  expect(repo.state()).toEqual(before);
});

test("a compaction is kept by a resume, and left out once its turn is undone", async () => {
  await using pi = new Pi();
  const { repo } = pi;
  let running = pi.start();
  await running.ask("First question", say("First reply."));
  await running.ask(`Second question ${"at length ".repeat(200)}`, say("Second reply."));
  await running.send("compact");
  await running.quit();
  expect(spoken(repo, "2")).toContain("notice: Conversation compacted");

  rmSync(`${pi.folder}/sessions`, { recursive: true });
  running = pi.resume();
  const compacted = await running.ask("Third question");
  await running.quit();
  expect(compacted).toMatch(/<summary>.*Second reply/);
  expect(compacted).not.toContain("First reply.");

  repo.json("undo");
  repo.json("undo");
  const whole = await pi.resume().ask("Fourth question");
  expect(whole).toContain("First reply.");
  expect(whole).not.toMatch(/<summary>|Second/);
});

test("pi is told of a turn that it missed, and again once /undo has dropped the prompt that carried it", async () => {
  await using pi = new Pi();
  const { repo } = pi;
  repo.turn("Made elsewhere", { "else.txt": "e\n" });
  const { session } = repo.json("status");
  const running = pi.resume();
  expect(await running.ask("Take over")).toContain("Made elsewhere");
  await running.command("/undo");
  const sent = await running.ask("Second try");
  expect(sent).toContain("Made elsewhere");
  expect(sent).not.toContain("Take over");
  expect(repo.json("status")).toMatchObject({ session, turns: 2, faults: [] });
});

test("a turn cut short by a kill is closed and resumed, without the secret that it held", async () => {
  await using pi = new Pi();
  const { repo, model } = pi;
  const running = pi.start();
  const asked = Promise.withResolvers<void>();
  const thought = think(`The key is ${fakeToken()}.`, "c2lnbmVk");
  model.script("Be killed", [...thought, ...shell(`touch begun.txt; echo ${fakeToken()}`)], () => {
    asked.resolve();
    return new Promise(() => {});
  });
  await running.send("prompt", { message: "Be killed" });
  await inTime(asked.promise, "pi's request");
  const log = await running.log();
  running.child.kill("SIGKILL");
  await running.child.exited;

  expect(repo.json("undo").files.removed).toEqual(["begun.txt"]);
  repo.json("redo");
  expect(repo.json("show", "1").outcome).toBe("interrupted");
  expect(allObjects(repo)).not.toContain(fakeToken());
  rmSync(log);
  const sent = await pi.resume().ask("Pick it up");
  expect(sent).toMatch(/Be killed.*touch begun/);
  // Its signature would not fit the redacted thought, so the whole block is gone.
  expect(sent).not.toContain("c2lnbmVk");
});
