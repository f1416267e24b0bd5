import { expect, test } from "bun:test";
import { say } from "../support/agents/model-server";
import { gate, spoken, until } from "../support/scenarios/recording";
import { startScreen } from "../support/system/screen";
import { COMMAND, Pi, shell, write } from "./pi";
import { screenTest } from "./screen-test";

test("/undo rewinds the running pi and /redo brings the turn back, with no model call", async () => {
  await using pi = new Pi();
  const { repo, model } = pi;
  let running = pi.start();
  await running.ask("Write one", write("one.txt", "1\n"), say("First reply."));
  await running.ask("Write two", write("two.txt", "2\n"), say("Second reply."));
  const { session } = repo.json("timeline");
  const requests = model.requests.length;

  expect(await running.command("/timeline")).toContain("Write two");
  expect(await running.command("mend undo")).toContain("Nothing was done");
  expect(await running.command("mend diff")).toContain("two.txt");
  expect(await running.command("/undo")).toEndWith("forgets turn 2.");
  expect(repo.exists("two.txt")).toBe(false);
  expect(await running.command("/redo")).toContain("reloaded");
  expect(repo.exists("two.txt")).toBe(true);
  expect(model.requests.length).toBe(requests);
  const redone = await running.ask("Ask after redo");
  expect(redone).toMatch(/First reply.*two\.txt.*Second reply/);
  expect(redone).not.toContain("mendcode-");

  await running.command("/undo");
  await running.command("/undo");
  const undone = await running.ask("Ask after undo", say("Fourth reply."));
  expect(undone).toContain("First reply.");
  expect(undone).not.toMatch(/Write two|Second reply|after redo|mendcode-/);

  // The rewind outlasts pi, even when nothing is said after it.
  await running.command("/undo");
  await running.quit();
  running = pi.start(["--continue"]);
  const reopened = await running.ask("Ask after restart", write("five.txt", "5\n"));
  expect(reopened).toContain("First reply.");
  expect(reopened).not.toMatch(/Fourth reply|mendcode-/);

  // An undo from outside cannot rewind it, so the next prompt tells the model.
  repo.json("undo");
  model.script("Ask after restart");
  expect(await running.ask("Carry on")).toMatch(/Carry on.*<mendcode-undo>.*five\.txt/);
  expect(spoken(repo)).toEqual(["user_message: Carry on", "agent_message: Done."]);
  expect(repo.json("status")).toMatchObject({ session, turns: 2, faults: [] });
});

test("an interrupt, an API error, the user's shell, and pi's own rewind, fork and new are recorded", async () => {
  await using pi = new Pi();
  const { repo, model } = pi;
  const command = "(id, ctx) => ctx.navigateTree(id)";
  repo.write({
    [`${pi.folder}/extensions/tree.js`]: `export default (pi) => pi.registerCommand("go", { handler: ${command} });`,
  });
  const running = pi.start();
  const slow = gate(repo);
  model.script("Take long", shell(`touch begun.txt; ${slow.command}`));
  await running.settled(async () => {
    await running.send("prompt", { message: "Take long" });
    await slow.reached();
    expect(await running.command("/undo")).toContain("still running");
    await running.send("abort");
  });
  expect(repo.json("timeline").turns).toMatchObject([{ outcome: "interrupted", files: 1 }]);

  await running.send("bash", { command: "echo mine" });
  await running.ask("Be refused", { status: 400, message: "No such luck" });
  expect(repo.json("show", "1").items.at(-1)).toMatchObject({ text: "echo mine", source: "shell" });
  expect(repo.json("show")).toMatchObject({ outcome: "failed", error: { message: expect.stringContaining("luck") } });

  await running.ask("Go astray", write("astray.txt", "a\n"));
  const entryOf = async (prompt: string) =>
    (await running.send("get_fork_messages"))?.messages?.find(({ text }) => text === prompt)?.entryId;
  await running.send("prompt", { message: `/go ${await entryOf("Go astray")}` });
  await running.ask("Go straight");
  repo.json("undo");
  const rebuilt = repo.read(repo.json("resume").argv[2]);
  expect(rebuilt).toContain("Be refused");
  expect(rebuilt).not.toMatch(/Go astray|Go straight/);
  expect(repo.exists("astray.txt")).toBe(true);

  const sessions = [repo.json("status").session];
  await running.send("fork", { entryId: await entryOf("Be refused") });
  await running.ask("In pi's fork");
  repo.write({ [await running.log()]: null });
  const forked = repo.json("resume");
  expect(repo.read(forked.argv[2])).toMatch(/Take long.*In pi's fork/s);
  await running.send("new_session");
  await running.ask("Start anew");
  expect(new Set([...sessions, forked.session, repo.json("status").session]).size).toBe(3);
  expect(repo.json("status").faults).toEqual([]);
});

test("pi works as usual when the folder is not trusted, or when mendcode is broken or gone", async () => {
  await using pi = new Pi();
  const { repo } = pi;
  const trust = `${pi.folder}/trust.json`;
  const trusted = repo.read(trust);
  repo.write({ [trust]: null });
  await pi.start().ask("While untrusted", write("zero.txt", "0\n"));
  expect(repo.json("sessions").sessions).toEqual([]);

  const [extension, program] = [".pi/extensions/mendcode.js", `${repo.base}/mendcode`];
  repo.write({
    [trust]: trusted,
    [extension]: repo.read(extension).replace(/PROGRAM = ".*"/, `PROGRAM = "${program}"`),
    [program]: "#!/bin/sh\necho nonsense; exit 2\n",
  });
  repo.sh(`chmod +x ${program}`);
  const running = pi.start();
  expect(await running.ask("While broken", write("one.txt", "1\n"))).not.toContain("nonsense");
  repo.write({ [program]: null });
  await running.ask("Once removed", write("two.txt", "2\n"));
  expect(await running.command("/undo")).toContain("no answer");
  const later = pi.start();
  await later.ask("Started without it", write("three.txt", "3\n"));
  expect(repo.read(await later.log())).not.toContain("mendcode-prompt");
  expect(repo.git("status", "--short")).toBe("?? one.txt\n?? three.txt\n?? two.txt\n?? zero.txt");
});

test("a reply of the hook as long as the context limit reaches the model whole", async () => {
  await using pi = new Pi();
  const { repo } = pi;
  const { contextLimit, formatReply } = (await import("../../core/agents/pi/adapter")).pi;
  const context = "é".padEnd(contextLimit, "context ");
  const [extension, program] = [".pi/extensions/mendcode.js", `${repo.base}/mendcode`];
  repo.write({
    [extension]: repo.read(extension).replace(/PROGRAM = ".*"/, `PROGRAM = "${program}"`),
    [program]: `#!/bin/sh\ncat ${program}.reply\n`,
    [`${program}.reply`]: formatReply({ context }),
  });
  repo.sh(`chmod +x ${program}`);
  expect((await pi.start().ask("Take all this")).includes(context)).toBe(true);
});

screenTest("on pi's screen, /undo and /redo take a turn away and bring it back", async () => {
  await using pi = new Pi();
  const { repo, model, env } = pi;
  using screen = startScreen(repo, COMMAND, 160, 80, env);
  const { shows } = screen;
  const type = (text: string) => screen.enter(`${text} `);

  model.script("Write one", write("one.txt", "1\n"), say("First reply."));
  await shows("mendcode.js");
  await type("Write one");
  await until(() => repo.json("status").turns === 1 && repo.json("status").running === null);
  await shows("First reply.");
  await type("/undo");
  await shows("forgets turn 1");
  expect(screen.text()).not.toContain("First reply.");
  expect(repo.exists("one.txt")).toBe(false);
  await type("/redo");
  await shows("reloaded");
  await shows("First reply.");
  expect(repo.exists("one.txt")).toBe(true);
  await type("/quit");
  await until(() => !screen.isOpen());
});
