import { expect, test } from "bun:test";
import { ChatServer } from "../support/agents/engine";
import { HookSession } from "../support/agents/hooks";
import { PNG, result } from "../support/scenarios/sending";
import { Fixture } from "./fixture";

test.each(["history", "local-state", "queue", "shared", "plain-folder"])("%s is sound, and reads as it did", (name) => {
  using repo = new Fixture(name);
  for (const [key, document] of Object.entries(repo.expected.exports))
    expect(repo.json("export", repo.ids[key])).toMatchObject(document);
  expect(repo.json("doctor").problems).toEqual([]);
});

test("a resume leaves out a rewound turn and an undone one, and keeps an image", () => {
  using repo = new Fixture("history");
  expect(repo.json("replay", repo.ids.rewound, "--strict")).toMatchObject({ deterministic: true, liveMatch: "yes" });
  const resumed = (session: string) => repo.read(repo.logOf(repo.json("resume", session, "--print").nativeId));
  expect(resumed(repo.ids.told).match(/Stays|Taken back|Carry on/g)).toEqual(["Stays", "Carry on"]);
  repo.write({ [`${repo.home}/.claude`]: null });
  const log = resumed(repo.ids.rewound);
  expect(log.match(/\w+ reply/g)).toEqual(["First reply", "Third reply"]);
  expect(log).toContain(PNG.toBase64());
});

test("the built-in engine goes on from its summary", async () => {
  using repo = new Fixture("history");
  using model = new ChatServer();
  model.configure(repo);
  repo.json("switch", repo.ids.engine, "--keep-files");
  expect(await result(repo, "send", "Go on", "--agent", "builtin")).toMatchObject({ exitCode: 0, turn: 5 });
  expect(model.lastHistory.join()).toContain("The summary of it all.");
  expect(model.lastHistory.join()).not.toContain("One pixel.");
});

test("a turn that was undone in part is redone, and undone without what is not its own", () => {
  using repo = new Fixture("history");
  repo.json("redo");
  expect(repo.read("n.txt")).toBe("3\n");
  repo.json("undo", "--keep-unknown");
  const files = ["n.txt", "hand.txt", "theirs.txt", "whose.txt"].map((path) => repo.read(path));
  expect(files).toEqual(["0\n", "by hand\n", "theirs\n", "unknown\n"]);
});

test("a read-only fork still denies a write", () => {
  using repo = new Fixture("history");
  const agent = new HookSession(repo);
  const conversation = { session_id: repo.json("resume", repo.ids.readOnly, "--agent", "claude").nativeId };
  agent.send("UserPromptSubmit", { ...conversation, prompt: "Try", prompt_id: "p1" });
  const call = { tool_name: "Write", tool_input: { file_path: "n.txt" }, tool_use_id: "toolu_1", prompt_id: "p1" };
  expect(agent.send("PreToolUse", { ...conversation, ...call }).stdout).toContain('"deny"');
});
