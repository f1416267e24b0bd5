import { describe, expect, test } from "bun:test";
import { runIn as claudeRun } from "../../../core/agents/claude/call-runs";
import { runIn as codexRun } from "../../../core/agents/codex/call-runs";
import { runIn as geminiRun } from "../../../core/agents/gemini/call-runs";
import { parseSignal as geminiSignal } from "../../../core/agents/gemini/signals";
import { sandbox } from "../../support/sandbox";

const at = (ms: number) => ({ timestamp: new Date(ms).toISOString() });
const COMMAND = { id: "c", isCommand: true, announcedAt: 1000 };
const PATCH = { id: "c", paths: ["a"], announcedAt: 1000 };
const SERVER_TOOL = { id: "c", announcedAt: 1000 };
const DENIED = { phase: "denied" };

describe("Claude Code", () => {
  const use = { type: "assistant", message: { content: [{ type: "tool_use", id: "c" }] } };
  const started = { type: "call-started", toolUseId: "c", ...at(5000) };
  const earlier = { type: "call-started", toolUseId: "b", ...at(500) };
  const result = (block: object, row = {}) => ({
    type: "user",
    message: { content: [{ type: "tool_result", tool_use_id: "c", ...block }] },
    ...at(6000),
    ...row,
  });
  const rejected = result({ is_error: true }, { toolDenialKind: "user-rejected", toolDenialBeforeRun: true });
  const ran = { startedAt: 5000, backgroundSince: 6000 };

  test.each([
    ["waiting", [earlier, use], COMMAND, "open", { phase: "waiting" }],
    ["no sign that starts are logged", [use], COMMAND, "open", undefined],
    ["a server's tool, whose start may not be logged", [earlier, use], SERVER_TOOL, "open", undefined],
    ["its rows are out of reach", [earlier], COMMAND, "open", undefined],
    ["it waited, and its rows are out of reach now", [], { ...COMMAND, phase: "waiting" }, "open", {}],
    ["running", [use, started], COMMAND, "open", { startedAt: 5000 }],
    ["ended", [use, started], COMMAND, "ended", { startedAt: 5000 }],
    ["ended with no logged start", [earlier, use], COMMAND, "ended", undefined],
    ["refused on the screen", [use, rejected], COMMAND, "cut_off", DENIED],
    ["interrupted while it ran", [use, started, rejected], COMMAND, "cut_off", { ...ran, endedBy: 7000 }],
    ["blocked by another hook", [earlier, use, result({ is_error: true })], PATCH, "open", DENIED],
    ["killed at the question", [earlier, use], COMMAND, "cut_off", DENIED],
    ["killed, with no sign that starts are logged", [use], COMMAND, "cut_off", undefined],
    ["never heard of again", [use], COMMAND, "stopped", DENIED],
    ["our after hook was lost", [use, started, result({})], COMMAND, "stopped", ran],
    ["the same, and its rows are out of reach now", [], { ...COMMAND, ...ran }, "stopped", {}],
    ["the same, with no logged start", [use, result({})], COMMAND, "stopped", { backgroundSince: 6000 }],
    [
      "the same, and it failed",
      [use, result({ is_error: true, content: "Exit code 1" })],
      COMMAND,
      "stopped",
      { backgroundSince: 6000 },
    ],
  ])("%s", (_, rows, call, moment, run) => {
    expect(claudeRun(rows, call, moment)).toEqual(run);
  });
});

describe("Codex", () => {
  const tool = (call_id: string, name: string, ms: number, input = {}) => ({
    ...at(ms),
    payload: { type: "function_call", call_id, name, arguments: JSON.stringify(input) },
  });
  const script = (call_id: string, ms: number, input = "tools.exec_command({})") => ({
    ...at(ms),
    payload: { type: "custom_tool_call", call_id, name: "exec", input },
  });
  const output = (call_id: string, ms: number, output: unknown) => ({ ...at(ms), payload: { call_id, output } });
  const item = (status: string, completed_at_ms: number, secs?: number) => ({
    payload: {
      type: "item_completed",
      item: { id: "c", status, duration: secs === undefined ? undefined : { secs, nanos: 0 } },
      started_at_ms: 1100,
      completed_at_ms,
    },
  });
  const own = tool("c", "exec_command", 900);
  const yielded = [own, output("c", 2000, "Process running with session ID 77\nOutput:\n")];
  const poll = (session_id: number) => [tool("p", "write_stdin", 3000, { session_id }), output("p", 4000, "")];
  const other = tool("o", "exec_command", 5000);
  const returned = [
    script("s", 900),
    output("s", 2000, [{ text: "Script completed\nOutput:\n" }, { text: '{"session_id":77}' }]),
  ];
  const onFailure = { type: "turn_context", payload: { approval_policy: "on-failure" } };
  const UNANNOUNCED = { id: "c", isCommand: true };

  test.each([
    ["waiting or running", [own], COMMAND, "open", undefined],
    ["its rows are out of reach", [], COMMAND, "open", {}],
    ["declined", [own, item("declined", 9000)], COMMAND, "stopped", DENIED],
    ["declined, perhaps after a first try", [onFailure, own, item("declined", 9000)], COMMAND, "stopped", undefined],
    ["blocked", [own, output("c", 2000, "Command blocked by PreToolUse hook: no")], COMMAND, "open", DENIED],
    [
      "a patch that does not fit",
      [own, output("c", 2000, "apply_patch verification failed: x")],
      PATCH,
      "open",
      DENIED,
    ],
    ["a patch that failed halfway", [own, item("failed", 9000)], PATCH, "stopped", {}],
    ["approved late", [own, item("completed", 9000, 2)], COMMAND, "ended", { startedAt: 6000 }],
    ["a short delay is no wait", [own, item("completed", 9000, 7)], COMMAND, "ended", { startedAt: 1000 }],
    [
      "its hook was held back",
      [own, item("completed", 2100, 1)],
      COMMAND,
      "ended",
      { startedAt: 1000, backgroundSince: 2100 },
    ],
    ["it yielded, and may yet be polled", yielded, COMMAND, "open", undefined],
    ["left at the stop", yielded, COMMAND, "stopped", { backgroundSince: 2000, goesOn: true }],
    ["left for another call", [...yielded, other], COMMAND, "open", { backgroundSince: 2000, goesOn: true }],
    ["left after a poll", [...yielded, ...poll(77), other], COMMAND, "open", { backgroundSince: 4000, goesOn: true }],
    [
      "left to poll another command",
      [...yielded, ...poll(88)],
      COMMAND,
      "open",
      { backgroundSince: 2000, goesOn: true },
    ],
    ["polled to its end", [...yielded, ...poll(77), item("completed", 9100, 8)], COMMAND, "ended", { startedAt: 1000 }],
    [
      "its output only talks of running",
      [own, output("c", 2000, "Exited\nOutput:\nProcess running")],
      COMMAND,
      "stopped",
      undefined,
    ],
    ["left by a script", returned, COMMAND, "stopped", { backgroundSince: 2000, goesOn: true }],
    [
      "polled by a script",
      [...returned, script("p", 3000, "tools.write_stdin({session_id:77})")],
      COMMAND,
      "open",
      undefined,
    ],
    [
      "its script is still running",
      [script("s", 900), output("s", 2000, "Script running")],
      COMMAND,
      "stopped",
      undefined,
    ],
    ["one of two scripts returned", [script("t", 900), ...returned], COMMAND, "stopped", undefined],
    ["an earlier turn's, ended by a poll", poll(77), UNANNOUNCED, "ended", { phase: "unreported" }],
    ["our before hook was lost", [own], UNANNOUNCED, "ended", undefined],
  ])("%s", (_, rows, call, moment, run) => {
    expect(codexRun(rows, call, moment, 10_000)).toEqual(run);
  });

  const sibling = (status: string, ms: number, secs?: number) => {
    const { payload } = item(status, ms, secs);
    return { payload: { ...payload, item: { ...payload.item, id: "asked" } } };
  };
  const unsureUntil = (to: number) => ({ unsure: { from: 1100, to } });
  const declined = sibling("declined", 9100);

  test.each([
    ["soon seen to be over", [declined], [1400, 1600], { endedBy: 1400 }],
    ["first seen before it started", [declined], [1050, 1600], { endedBy: 1600 }],
    ["seen to run for a while", [], [5000], { ...unsureUntil(5000), endedBy: 5000 }],
    ["unwatched, and logged with a refusal", [declined], [], unsureUntil(9100)],
    [
      "unwatched, and over before an approval",
      [sibling("completed", 9900, 0)],
      [],
      { ...unsureUntil(9100), endedBy: 9100 },
    ],
    ["running long after the answer", [sibling("declined", 4000)], [], unsureUntil(4000)],
    ["running on after a quick answer", [sibling("declined", 2400)], [], {}],
    ["ending with a command that never asked", [sibling("completed", 9100, 8)], [], {}],
    ["seen to be over just before its hook", [], [9800], { endedBy: 9800 }],
  ])("a command logged from 1100 to 9100 beside another: %s", (_, others, idleAt, run) => {
    const rows = [own, ...others, item("completed", 9100, 8)];
    expect(codexRun(rows, { ...COMMAND, idleAt }, "ended", 10_000)).toEqual({ startedAt: 1000, ...run });
  });
});

describe("Gemini CLI", () => {
  const logged = (status: string, error?: string) => ({
    toolCalls: [{ id: "c", status, result: [{ functionResponse: { response: { error } } }] }],
  });
  const refused = logged("cancelled", "[Operation Cancelled] Reason: User denied execution.");

  test.each([
    ["waiting or running", [logged("scheduled")], "open", undefined],
    ["refused", [logged("scheduled"), refused], "cut_off", DENIED],
    [
      "interrupted, perhaps as it ran",
      [logged("cancelled", "[Operation Cancelled] Reason: User cancelled operation")],
      "cut_off",
      undefined,
    ],
    ["blocked by a hook", [logged("error", "Tool execution blocked: no")], "stopped", DENIED],
    ["blocked by policy", [logged("error", "Tool execution denied by policy.")], "stopped", DENIED],
    ["failed", [logged("error", "No such file")], "stopped", undefined],
    ["our after hook was lost", [logged("success")], "stopped", {}],
    ["its after hook outweighs the log", [refused], "ended", undefined],
  ])("%s", (_, rows, moment, run) => {
    expect(geminiRun(rows, COMMAND, moment)).toEqual(run);
  });

  const after = (fields: object) =>
    geminiSignal({ hook_event_name: "AfterTool", session_id: "s", cwd: "/", tool_name: "run_shell_command", ...fields })
      .call;

  test.each([
    ["<untrusted_context>\nCommand moved to background (PID: 7).\n</untrusted_context>", true],
    ["Command is running in background. PID: 7.", true],
    ["Output: Command moved to background", false],
  ])("the response %p", (llmContent, goesOn) => {
    expect(after({ tool_response: { llmContent } }).goesOn).toBe(goesOn);
  });

  test("parallel commands keep ids of their own, even if another hook rewrote them", () => {
    using repo = sandbox();
    const toolCalls = ["a", "b"].map((id) => ({ id, name: "run_shell_command", args: { command: id } }));
    repo.write({ log: `${JSON.stringify({ id: "m", type: "gemini", toolCalls })}\n` });
    const idOf = (command: string) => after({ transcript_path: `${repo.root}/log`, tool_input: { command } }).id;
    expect(["a", "b"].map(idOf)).toEqual(["a", "b"]);
    expect(new Set(["a", "b", "time a", "time b"].map(idOf)).size).toBe(4);
  });
});
