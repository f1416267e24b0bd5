import { describe, expect, test } from "bun:test";
import { copilot } from "../../../core/agents/copilot/adapter";
import { backgroundWork, runIn, waitIn } from "../../../core/agents/copilot/calls";
import { launcher } from "../../../core/agents/copilot/launcher";
import { readRows } from "../../../core/agents/shared/reader/conversation";
import { jsonLines, START } from "../../support/agents/logs";
import { row, sampleLog, turnRows } from "../../support/agents/samples/copilot";
import { sandbox } from "../../support/sandbox";
import { imported } from "../../support/scenarios/importing";

const toolCallId = "c";
const start = row("tool.execution_start", { toolCallId, toolName: "bash", arguments: { command: "make" } });
const asked = row("permission.requested", { permissionRequest: { toolCallId, fullCommandText: "make" } }, 10);
const answered = (kind) => row("permission.completed", { toolCallId, result: { kind } }, 20);
const ended = (more) => row("tool.execution_complete", { toolCallId, ...more }, 30);
const abort = row("abort", {}, 40);
const printed = (content) => ended({ success: true, result: { content } });

test.each([
  ["needs no permission", [start], "open", undefined],
  ["waits", [start, asked], "open", { phase: "waiting" }],
  ["waited when the agent died", [start, asked], "cut_off", { phase: "denied" }],
  ["was approved", [start, asked, answered("approved-for-session")], "ended", { startedAt: START + 20 }],
  ["has ended before its answer is logged", [start, asked], "ended", undefined],
  ["was refused", [start, asked, answered("denied-interactively-by-user")], "open", { phase: "denied" }],
  ["was denied by a rule", [start, ended({ error: { code: "denied" } })], "stopped", { phase: "denied" }],
  ["has lost its after hook", [start, printed("")], "stopped", { backgroundSince: START + 30 }],
  ["was ended with Esc", [start, abort], "cut_off", { endedBy: START + 1040 }],
  ["came after an Esc", [abort, start], "open", undefined],
])("the run of a call that %s", (_, rows, moment, run) => {
  expect(runIn(rows, { id: toolCallId }, moment)).toEqual(run);
});

const question = row("tool.execution_start", { toolCallId, toolName: "ask_user", arguments: { message: "Which?" } });

test.each([
  ["a permission", [start, asked], { kind: "permission", tool: "bash", subject: "make", since: START + 10 }],
  ["nothing after the answer", [start, asked, answered("approved")], undefined],
  ["an answer", [question], { kind: "answer", subject: "Which?", since: START }],
  ["nothing after Esc", [question, abort], undefined],
])("it waits for %s", (_, rows, wait) => {
  expect(waitIn(rows).wait).toEqual(wait);
});

const launched = printed("<command started in background with shellId: 4>");
const helper = (type, data = {}) => row(type, data, 0, "helper");

test.each([
  ["a command", [launched], [], false],
  ["a command whose end was announced", [launched, row("system.notification", { kind: { shellId: "4" } })], [], true],
  ["a command, when another ends", [launched, printed("<shellId: 5 completed with exit code 0>")], [], false],
  ["a sub-agent", [helper("subagent.started")], ["helper"], false],
  ["a sub-agent that has failed", [helper("subagent.started"), helper("subagent.failed")], [], false],
  ["a sub-agent of an earlier process", [helper("subagent.started"), row("session.resume")], [], false],
])("in the background: %s", (_, rows, stillWorking, commandsAreOver) => {
  expect(backgroundWork(rows)).toEqual({ stillWorking, commandsAreOver });
});

const PLANNING = "[[PLAN]] I want to create an implementation plan. Please:\n1. Analyze\n\nMy request: mend undo";
const SUB_AGENT = { session_id: "child", agent_id: "child", parent_agent_id: "s" };
const PATCH = "*** Begin Patch\n*** Add File: z.txt\n+z\n*** End Patch\n";

test.each([
  ["UserPromptSubmit", { prompt: PLANNING }, { type: "prompt", text: "mend undo" }],
  ["UserPromptSubmit", { prompt: "<system_notification>\nDone\n</system_notification>" }, { type: "notice" }],
  ["UserPromptSubmit", { ...SUB_AGENT, prompt: "A part" }, undefined],
  ["Stop", SUB_AGENT, undefined],
  ["PreToolUse", { ...SUB_AGENT, tool_name: "Agent" }, { nativeId: "s", call: { actor: "child", files: undefined } }],
  ["PreToolUse", { tool_name: "Edit", tool_input: PATCH }, { call: { files: ["z.txt"] } }],
  ["PreToolUse", { tool_name: "Read" }, undefined],
  [undefined, { hookName: "permissionRequest" }, undefined],
])("the signal of %s with %j", (hook_event_name, fields, expected) => {
  const signal = copilot.parseSignal({ hook_event_name, session_id: "s", cwd: "/p", ...fields }, { HOME: "/none" });
  if (expected) expect(signal).toMatchObject(expected);
  else expect(signal).toBeUndefined();
});

test("a briefing is not stored, though the same words stay where the user typed them", () => {
  const block = "\n\n<system_reminder>\n<mendcode-undo>Gone</mendcode-undo>\n</system_reminder>";
  const sent = `<current_datetime>now</current_datetime>\n\nWhy${block}`;
  const message = row("user.message", { content: `Why${block}`, transformedContent: sent + block });
  expect(readRows(copilot.reader, [message]).native).toMatchObject([{ data: { transformedContent: sent } }]);
});

test("an imported turn has an image that was logged for an earlier one, and its sub-agent's tokens", () => {
  using repo = sandbox({});
  const asset = { assetId: "sha256:1", mimeType: "image/png" };
  const showing = (content) => row("user.message", { content, attachments: [{ type: "file", ...asset }] });
  imported(repo, [
    ...sampleLog([]),
    row("session.binary_asset", { ...asset, data: btoa("dot") }),
    showing("One"),
    showing("Two"),
    row("assistant.message", { content: "", toolRequests: [{ toolCallId, name: "task", arguments: {} }] }),
    helper("subagent.started", { toolCallId }),
    ...turnRows("A part").map((it) => ({ ...it, agentId: "helper" })),
    printed("Helped"),
  ]);
  expect(repo.json("show", "2").items).toMatchObject([{ attachments: [{ bytes: 3 }] }, { text: "Helped" }]);
  expect(repo.json("session", "stats").subAgents).toMatchObject({ recorded: 1, tokens: 260 });
});

describe("reading the log for a hook", () => {
  const rewind = row("session.info", { infoType: "rewind" });

  /** Reads two turns, and then the log that has taken the place of theirs. */
  function readAfter(rows, prompt?: string) {
    using repo = sandbox({});
    const log = `${repo.base}/events.jsonl`;
    repo.write({ [log]: jsonLines(sampleLog(["One", "Two"])) });
    const from = copilot.readLog(log, { from: undefined }).cursor;
    repo.write({ [log]: jsonLines(rows) });
    const { items, dropped, promptId } = copilot.readLog(log, { from, prompt });
    return { said: items.map(({ text }) => text), dropped, promptId, hasEnded: copilot.hasEnded(log, from) };
  }

  const idOf = (prompt) => turnRows(prompt)[0].id.slice(0, 8);

  test("finds what its own rewind has dropped, and reads no turn twice", () => {
    expect(readAfter([...sampleLog(["One"]), rewind])).toMatchObject({ said: [], dropped: [idOf("Two")] });
    const grown = readAfter([...sampleLog(["One"]), rewind, ...turnRows("A longer one")], "A longer one");
    expect(grown).toMatchObject({ said: ["A longer one", "a.txt", "Re: A longer one"], dropped: [idOf("Two")] });
  });

  test("finds the prompt of a slash command, whose hook had another text", () => {
    expect(readAfter(sampleLog(["One", "Two", "/review"]), "Review the changes").promptId).toBe(idOf("/review"));
  });

  test.each([
    ["Esc", [abort], true],
    ["an API error", [row("session.error", { message: "400" })], true],
    ["a sub-agent's API error", [helper("session.error", { message: "400" })], false],
    ["Esc and a queued prompt", [abort, row("hook.start", { hookType: "userPromptSubmitted" })], false],
  ])("after %s, the turn has ended: %p", (_, rows, hasEnded) => {
    expect(readAfter([...sampleLog(["One", "Two", "Three"]), ...rows]).hasEnded).toBe(hasEnded);
  });
});

test.each([
  ["no folder is trusted", {}, "needs_approval"],
  ["a folder above is", { trustedFolders: ["BASE"] }, "recording"],
  ["one with a longer name is", { trustedFolders: ["BASE/project-2"] }, "needs_approval"],
  ["hooks are off", { trustedFolders: ["BASE"], disableAllHooks: true }, "needs_approval"],
])("where %s, status says so and init changes nothing of that", (_, { disableAllHooks, ...config }, state) => {
  using repo = sandbox({ ".github/copilot/settings.json": JSON.stringify({ disableAllHooks }) });
  const file = `${repo.home}/.copilot/config.json`;
  const text = `// This file is managed automatically.\n${JSON.stringify(config).replace("BASE", repo.base)}`;
  repo.write({ [file]: text });
  repo.json("init", "--agent", "copilot");
  expect(repo.json("status").agents.find(({ agent }) => agent === "copilot").state).toBe(state);
  expect(repo.read(file)).toBe(text);
});

test("a conversation that a running Copilot CLI is to load stays in its subfolder", () => {
  using repo = sandbox();
  const { log } = launcher.rebuild([], { directory: repo.root, env: repo.env }, { workingIn: `${repo.root}/sub` });
  expect(JSON.parse(repo.read(log)).data.context.cwd).toBe(`${repo.root}/sub`);
});
