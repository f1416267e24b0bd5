import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, sandbox } from "../../support/sandbox";
import { allObjects, fakeToken, spoken } from "../../support/scenarios/recording";

const SILENT = { exitCode: 0, stdout: "", stderr: "" };

test.each<[string, (agent: HookSession) => string, string]>([
  ["empty", () => "", "is empty"],
  ["cut short", (agent) => agent.payload("UserPromptSubmit", { prompt: fakeToken() }).slice(0, -2), "not valid JSON"],
  ["10 MB of no JSON", () => "[".repeat(10e6), "not valid JSON"],
  ["over the limit", () => " ".repeat(70e6), "is over"],
  ["no object", () => "null", "no valid object"],
  ["mistyped", (agent) => agent.payload("Stop", { session_id: 7 }), "no valid session_id"],
  ["without its prompt", (agent) => agent.payload("UserPromptSubmit"), "no valid prompt"],
])("a payload that is %s leaves the agent and history alone, and shows in status", (_, payload, fault) => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.turn("Edit", { "a.txt": "b\n" });
  const refs = repo.git("for-each-ref");

  expect(repo.exec([BINARY, "hook", "claude"], { stdin: payload(new HookSession(repo)) })).toEqual(SILENT);
  expect(repo.git("for-each-ref")).toBe(refs);
  expect(repo.json("status").faults).toMatchObject([{ message: expect.stringContaining(fault) }]);
  expect(repo.run("status").stdout).toMatch(new RegExp(`Fault .*${fault}`));
  expect(repo.read(".git/mendcode/faults.log")).not.toContain(fakeToken());
});

test("a payload that PowerShell has piped is recorded", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = new HookSession(repo);
  const stdin = `\ufeff${agent.payload("UserPromptSubmit", { prompt: "Edit" })}\r\n`;
  expect(repo.exec([BINARY, "hook", "claude"], { stdin })).toEqual(SILENT);
  agent.stop();
  expect(repo.json("timeline").turns).toMatchObject([{ preview: "Edit" }]);
});

test("payloads of 10 MB are recorded, with a tool's output cut to its limit", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = new HookSession(repo);
  const long = "many words ".repeat(1e6);
  agent.prompt(long);
  agent.startCall("Bash", { command: long })(long);
  agent.stop();

  const { prompt, items } = repo.json("show");
  expect(prompt.length).toBe(long.length);
  expect(items[1].truncated).toBe(true);
  expect(JSON.stringify(items[1]).length).toBeLessThan(2 * 65_536);
  expect(repo.json("status").faults).toEqual([]);
});

test("an event that needs no recording, or is from a session never seen, writes nothing", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = new HookSession(repo);
  const before = allObjects(repo);
  for (const event of ["FutureEvent", "PostToolUse", "Stop", "SessionEnd"]) expect(agent.send(event)).toEqual(SILENT);

  expect(allObjects(repo)).toBe(before);
  expect(repo.json("status")).toMatchObject({ session: null, faults: [] });
});

test("a log that is missing or holds broken rows still gives the prompt, the reply and the files", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = new HookSession(repo);
  for (const log of [null, '{"type":"user","uuid":7}\n\0\0\0\n{"type":']) {
    agent.prompt("Edit");
    agent.shell("echo more >> a.txt");
    repo.write({ [agent.log]: log });
    agent.send("Stop", { last_assistant_message: "Edited." });
    expect(spoken(repo)).toEqual(["user_message: Edit", "agent_message: Edited."]);
  }
  repo.json("undo", "1");
  expect(repo.read("a.txt")).toBe("a\n");
});
