import { expect } from "bun:test";
import { rmSync } from "node:fs";
import { say } from "../support/agents/responses-server";
import { gate, until } from "../support/scenarios/recording";
import { addFile, Codex, shell } from "./codex";
import { openScreen } from "./codex-screen";
import { screenTest } from "./screen-test";

/** The process that rewinds starts before the hook answers. This waits for it to end by itself. */
function rewound({ repo, home }: Codex) {
  const processes = () => repo.exec(["ps", "-A", "-ww", "-o", "args="]).stdout.split("\n");
  return until(() => !processes().some((line) => line.includes("--finish-rewind") && line.includes(home)));
}

screenTest("a rebuilt conversation is rewound by `mend undo`, and reloaded after redo", async () => {
  await using codex = new Codex();
  const { repo, model } = codex;
  await codex.approveHooks();
  await codex.ask("First job", addFile("one.txt"), say("Did one."));
  await codex.ask("Second job");
  repo.json("undo");
  const { argv, session } = codex.resume();
  const recorded = (turns: number) => until(() => repo.json("status").turns === turns);
  await codex.startDaemon();
  using screen = openScreen(codex, argv.slice(1));
  await screen.shows("Did one.");
  expect(screen.text()).not.toContain("Second job");

  const slow = gate(repo);
  await screen.type("Third job", addFile("three.txt"), shell(slow.command));
  await slow.reached();
  screen.press("Escape");
  await recorded(2);
  slow.open();
  expect(repo.json("show").outcome).toBe("interrupted");
  await screen.shows(/interrupted/i);

  const calls = model.requests.length;
  await screen.type("mend undo");
  await screen.shows("the model forgets turn 3");
  await rewound(codex);
  expect(model.requests).toHaveLength(calls);
  expect(repo.exists("three.txt")).toBe(false);

  await screen.type("Fourth job", addFile("four.txt"), say("Did four."));
  await recorded(2);
  expect(model.seen).toMatch(/First job.*Did one\..*Fourth job/);
  expect(model.seen).not.toMatch(/Second job|Third job|mend undo|mendcode-undo/);
  expect(
    codex.logs().filter((log) => /_[0-9a-f-]{36}\.jsonl$/.test(log) && repo.read(log).includes("Did four.")),
  ).toHaveLength(1);
  expect(repo.run("show").stdout).toContain("Did four.");

  // A redone turn stays in the conversation's record, although the thread that carries on has dropped it.
  await screen.shows("Did four.");
  await screen.type("mend undo");
  await screen.shows("the model forgets turn 4");
  await rewound(codex);
  expect(repo.exists("four.txt")).toBe(false);
  repo.json("redo");
  await screen.type("Fifth job", say("Did five."));
  await recorded(3);
  await screen.shows("Did five.");
  await screen.type("mend undo");
  await screen.shows("the model forgets turn 5");
  await rewound(codex);

  await screen.type("mend redo");
  const reload = /\/resume [0-9a-f-]{36}/;
  await screen.shows(reload);
  await screen.type(reload.exec(screen.text())?.[0] ?? "");
  await screen.shows(/Did five\.(?![\s\S]*(?:mend redo|\/resume))/);
  await screen.type("Sixth job", say("Did six."));
  await recorded(4);
  expect(model.seen).toMatch(/First job.*Fourth job.*Did four\..*Fifth job.*Did five\..*Sixth job/);
  expect(model.seen).not.toMatch(/Second job|Third job|mendcode-digest/);
  expect(repo.json("status")).toMatchObject({ session, faults: [] });
});

screenTest("when Codex refuses to rewind, the next prompt tells the model", async () => {
  await using codex = new Codex();
  const { repo, model } = codex;
  await codex.approveHooks();
  await codex.ask("First job", addFile("one.txt"), say("Did one."));
  for (const log of codex.logs()) rmSync(log);
  const { argv } = codex.resume();
  // The thread knows the turn by another id than the one that was recorded.
  const [log = ""] = codex.logs();
  const turn = /"turn_id":"(.+?)"/.exec(repo.read(log))?.[1] ?? "";
  repo.write({ [log]: repo.read(log).replaceAll(turn, Bun.randomUUIDv7()) });
  await codex.startDaemon();
  using screen = openScreen(codex, argv.slice(1));
  await screen.shows("Did one.");

  await screen.type("mend undo");
  await screen.shows("the model forgets turn 1");
  await rewound(codex);
  expect(JSON.stringify(repo.json("status").faults)).toContain("not rewound: Codex refused thread/revert");
  await screen.type("Carry on", say("Carried on."));
  await screen.shows("Carried on.");
  expect(model.seen).toMatch(/Carry on.*<mendcode-undo>.*First job.*one\.txt/);
});

screenTest("the screen opens a conversation that Codex has had no turn in, read-only", async () => {
  await using codex = new Codex();
  const { repo, model } = codex;
  await codex.approveHooks();
  repo.turn("Made elsewhere", { "one.txt": "1\n" });
  const { session } = repo.json("fork", "--read-only");
  const { argv } = codex.resume(session, "--agent", "codex");
  await codex.startDaemon();
  using screen = openScreen(codex, argv.slice(1));
  await screen.shows(/ · .*project/);

  await screen.type("A question", addFile("denied.txt"), say("An answer."));
  await screen.shows("An answer.");
  expect(model.seen).toMatch(/`sandbox_mode` is `read-only`.*<mendcode-digest.*Made elsewhere.*read-only fork/);
  expect(repo.exists("denied.txt")).toBe(false);
  expect(repo.json("status")).toMatchObject({ session, faults: [] });
});
