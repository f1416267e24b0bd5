import { expect } from "bun:test";
import { call, say } from "../support/agents/model-server";
import { gate, inTime, spoken, until } from "../support/scenarios/recording";
import { Claude, shell } from "./claude";
import { openScreen, rewindLastPrompt } from "./claude-screen";
import { screenTest } from "./screen-test";

screenTest("on the interactive screen a reply is recorded once, and Esc ends a turn", async () => {
  await using claude = new Claude();
  const { repo } = claude;
  const recorded = (turns: number) => until(() => repo.json("status").turns === turns);
  using screen = await openScreen(claude);

  await screen.type("Write a file", claude.write("one.txt", "1\n"), say("The first is written."));
  await recorded(1);
  const afterFirst = repo.state();

  const slow = gate(repo);
  await screen.type("Take long", claude.write("two.txt", "2\n"), shell(slow.command));
  await slow.reached();
  expect(repo.refusal("undo").code).toBe("busy");
  screen.press("Escape");
  await recorded(2);
  expect(repo.json("show").outcome).toBe("interrupted");
  repo.json("undo");
  expect(repo.state()).toEqual(afterFirst);

  await screen.type("Only talk", say("Just words."));
  await recorded(2);
  expect(spoken(repo, "1")).toEqual([
    "user_message: Write a file",
    "tool: Write",
    "agent_message: The first is written.",
  ]);
  expect(spoken(repo, "3")).toEqual(["user_message: Only talk", "agent_message: Just words."]);
  expect(repo.json("status").faults).toEqual([]);
});

screenTest("/undo, /timeline and /redo call no model, and the reload line makes it forget", async () => {
  await using claude = new Claude();
  const { repo, model } = claude;
  const recorded = (turns: number) => until(() => repo.json("status").turns === turns && !repo.json("status").running);
  const calls = () => model.requests.filter(({ tools }) => tools?.length).length;
  using screen = await openScreen(claude);
  await screen.type("Plant apples", claude.write("one.txt", "1\n"));
  await recorded(1);
  await screen.type("Plant beans", claude.write("two.txt", "2\n"));
  await recorded(2);
  const [{ session }, callsBefore] = [repo.json("status"), calls()];

  await screen.type("/undo");
  await screen.shows("The model still remembers turn 2");
  expect(repo.exists("two.txt")).toBe(false);
  await screen.type("/redo");
  await recorded(2);
  expect(repo.exists("two.txt")).toBe(true);
  await screen.type("/timeline");
  await until(() => /1 .*Plant apples.*\n.*2 .*Plant beans/.test(screen.text()), screen.text);
  await screen.type("/undo 2");
  const offeredIds = () => screen.text().match(/(?<=\/resume\s+)[0-9a-f-]{36}/g) ?? [];
  await until(() => offeredIds().length === 2, screen.text);
  await screen.type(`/resume ${offeredIds()[1]}`);
  await until(() => !screen.text().includes("Plant beans"), screen.text);
  expect(calls()).toBe(callsBefore);

  await screen.type("Plant corn", claude.write("three.txt", "3\n"));
  await recorded(2);
  expect(claude.sent()).toContain("Plant apples");
  expect(claude.sent()).not.toMatch(/beans|two\.txt|mendcode-undo/);
  expect(repo.json("status")).toMatchObject({ session, faults: [] });
  expect(spoken(repo, "3")).toEqual(["user_message: Plant corn", "tool: Write", "agent_message: Done."]);
});

screenTest("what Claude Code's own /rewind drops stays out of a resume, and /clear starts a session", async () => {
  await using claude = new Claude();
  const { repo } = claude;
  const recorded = (turns: number) => until(() => repo.json("status").turns === turns && !repo.json("status").running);
  using screen = await openScreen(claude);
  await screen.type("Plant apples");
  await recorded(1);
  await screen.type("Plant beans", shell("echo 2 > two.txt"));
  await recorded(2);
  await rewindLastPrompt(screen);
  await screen.type("Plant corn");
  await recorded(3);
  const { session } = repo.json("status");
  await screen.type("/clear");
  await until(() => !screen.text().includes("Plant apples"), screen.text);
  await screen.type("Plant dill");
  await recorded(1);
  expect(repo.json("status").session).not.toBe(session);

  repo.write(Object.fromEntries(claude.logs().map((log) => [log, null])));
  claude.resume(session);
  await claude.ask("What grows?");
  expect(claude.sent().match(/Plant \w+/g)).toEqual(["Plant apples", "Plant corn"]);
  expect(repo.read("two.txt")).toBe("2\n");
});

screenTest("Esc while the model is silent ends the turn too", async () => {
  await using claude = new Claude();
  const { repo } = claude;
  using screen = await openScreen(claude);
  let isAsked = false;
  await screen.type("Think for ever", () => {
    isAsked = true;
    return new Promise(() => {});
  });
  await until(() => isAsked);
  screen.press("Escape");

  await until(() => repo.json("status").running === null);
  expect(repo.json("show")).toMatchObject({ prompt: "Think for ever", outcome: "interrupted" });
});

screenTest("a turn is busy while it waits for a permission or for a background sub-agent", async () => {
  await using claude = new Claude();
  const { repo, model } = claude;
  using screen = await openScreen(claude);
  await screen.type("Write outside", claude.write("../outside.txt", "far\n"));
  await screen.shows("Do you want to");
  expect(repo.refusal("undo").code).toBe("busy");
  screen.press("Escape");
  await until(() => repo.json("status").running === null);

  const thought = Promise.withResolvers<void>();
  model.script("Do the side job", () => thought.promise.then(() => claude.write("late.txt", "late\n")));
  model.script("<task-notification>", say("The side job is done."));
  const task = { description: "Side job", prompt: "Do the side job", run_in_background: true };
  await screen.type("Delegate", call("Agent", task), say("It is under way."));
  await screen.shows("Waiting for 1 background agent");
  expect(repo.refusal("undo").code).toBe("busy");
  thought.resolve();
  await screen.shows("The side job is done.");
  await until(() => repo.json("status").running === null);
  expect(repo.json("undo")).toMatchObject({ prompt: "Delegate", files: { removed: ["late.txt"] } });
});

screenTest("a prompt typed during a turn joins it, or gets a turn of its own if it comes late", async () => {
  await using claude = new Claude();
  const { repo } = claude;
  using screen = await openScreen(claude);
  const slow = gate(repo);
  const isReplying = Promise.withResolvers<void>();
  const reply = Promise.withResolvers<void>();
  await screen.type("Take long", shell(slow.command));
  await slow.reached();
  await screen.type("Change course", claude.write("one.txt", "1\n"), async () => {
    isReplying.resolve();
    await reply.promise;
    return say("Changed.");
  });
  await screen.shows("queued");
  slow.open();
  await inTime(isReplying.promise, "the request for the reply");
  await screen.type("One more thing", claude.write("two.txt", "2\n"), say("All done."));
  await screen.shows("queued");
  reply.resolve();
  await screen.shows("All done.");
  await until(() => repo.json("status").running === null);

  expect(spoken(repo, "1")).toEqual([
    ...["user_message: Take long", "tool: Bash"],
    ...["user_message: Change course", "tool: Write", "agent_message: Changed."],
  ]);
  expect(spoken(repo, "2")).toEqual(["user_message: One more thing", "tool: Write", "agent_message: All done."]);
  expect(repo.json("undo")).toMatchObject({ prompt: "One more thing", files: { removed: ["two.txt"] } });
});

screenTest("under `mendcode resume`, /undo needs no second step", async () => {
  await using claude = new Claude();
  const { repo, model } = claude;
  const recorded = (turns: number) => until(() => repo.json("status").turns === turns && !repo.json("status").running);
  const seen = () => JSON.stringify(model.requests.findLast(({ tools }) => tools?.length)?.messages);
  await claude.ask("Plant apples", claude.write("one.txt", "1\n"), say("Apples are in."));
  const { session } = repo.json("status");
  using screen = await openScreen(claude, "allowing", true);
  await screen.type("Plant beans", claude.write("two.txt", "2\n"));
  await recorded(2);

  await screen.enter("/undo");
  await until(
    () => /Apples are in.*Undid turn 2/s.test(screen.text()) && !screen.text().includes("❯ Plant beans"),
    screen.text,
  );
  await screen.type("/redo");
  await until(() => /Plant beans.*Redid turn 2/s.test(screen.text()) && !screen.text().includes("Undid"), screen.text);
  await screen.type("/undo");
  await until(() => !screen.text().includes("❯ Plant beans") && screen.text().includes("Undid turn 2"), screen.text);
  await screen.type("/mend diff 1");
  await screen.shows("+1");
  await screen.type("Plant cherries");
  await recorded(2);
  expect([repo.exists("two.txt"), repo.json("status").session]).toEqual([false, session]);
  expect(seen()).toMatch(/Plant apples.*Plant cherries/s);
  expect(seen()).not.toMatch(/beans|mendcode-undo|mend diff/);

  screen.press("BTab");
  await screen.shows("plan mode on");
  await screen.enter("/undo 1");
  await screen.shows("Press Enter to go on");
  expect(screen.text()).toMatch(/Undid turns 1.*one\.txt/s);
  screen.press("Enter");
  await until(() => screen.text().includes("plan mode on") && !screen.text().includes("Press Enter"), screen.text);
});
