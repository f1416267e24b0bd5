import { expect, test } from "bun:test";
import { stemOf } from "../../../core/agents/opencode/messages";
import { reader } from "../../../core/agents/opencode/reader";
import { sessionFile, withoutClaudesThinking } from "../../../core/agents/opencode/session-file";
import { parseSignal } from "../../../core/agents/opencode/signals";
import { editRows } from "../../../core/agents/shared/reader/editing";
import { redactSigned } from "../../../core/secrets/redact";
import { sampleLog } from "../../support/agents/samples/kilo";
import { sandbox } from "../../support/sandbox";
import { imported } from "../../support/scenarios/importing";
import { fakeToken } from "../../support/scenarios/recording";

const common = { session: "ses_1", directory: "/project" };
const id = (kind: string, number: number) => `${kind}_2ad0f598700${number}Xb8KVExTsuzcIu`;
const message = (number: number, info: object, ...parts: object[]) => ({
  info: { id: id("msg", number), ...info },
  parts: parts.map((part, at) => ({ id: id("prt", number + at), ...part })),
});

function rebuilt(messages: object[], { directory = "/project", keepsCompaction = true } = {}) {
  const native = parseSignal({ ...common, event: "idle", messages })?.conversation?.native ?? [];
  const rows = native.map((row) => redactSigned(row, () => "[redacted]"));
  const turn = {
    at: 0,
    prompt: "",
    rows,
    items: [],
    keepsCompaction,
    keepsReasoning: true,
    attachment: () => undefined,
  };
  return sessionFile([turn], directory).messages;
}

test.each([
  ["apply_patch", { patchText: "*** Update File: a\n*** Move to: b c\n+*** Add File: no\n" }, ["a", "b c"]],
  ["write", { filePath: "a" }, ["a"]],
  ["task", {}, []],
  ["server_upload", { filePath: "a" }, undefined],
])("the files that opencode's %s may write", (tool, args, files) => {
  const signal = parseSignal({ ...common, event: "before", call: { id: "call", tool, args } });
  expect(signal).toMatchObject({ type: "before_call", call: { files } });
});

test("only a headless prompt loses its quotes", () => {
  const parts = [{ id: "prt", type: "text", text: '"say \\"hi\\""' }];
  expect(parseSignal({ ...common, event: "prompt", parts, isHeadless: true })).toMatchObject({ text: 'say "hi"' });
  expect(parseSignal({ ...common, event: "prompt", parts })).toMatchObject({ text: parts[0]?.text });
  expect(() => parseSignal({ ...common, event: "prompt" })).toThrow("no valid parts");
});

test("a rebuilt prompt has a new id with the same stem, and a compaction stays only where it may", () => {
  const messages = [
    message(1, { role: "user" }, { type: "text", text: "Hello" }),
    message(2, { role: "user" }, { type: "compaction", tail_start_id: id("msg", 1) }),
    message(3, { role: "assistant", summary: true }, { type: "text", text: "Summary" }),
    message(4, { role: "user" }, { type: "text", text: "Continue", metadata: { compaction_continue: true } }),
  ];
  const [prompt, compaction, ...rest] = rebuilt(messages);
  expect(prompt?.info.id).not.toBe(id("msg", 1));
  expect(stemOf(prompt?.info.id ?? "")).toBe(stemOf(id("msg", 1)));
  expect(compaction?.parts[0]?.tail_start_id).toBe(prompt?.info.id);
  expect(rest).toHaveLength(2);
  expect(rebuilt(messages, { keepsCompaction: false })).toHaveLength(1);
});

test("signed reasoning is kept whole or dropped, and other paths follow the worktree", () => {
  const metadata = { anthropic: { signature: "signed" } };
  const reply = message(
    1,
    { role: "assistant", path: { cwd: "/project", root: "/project" } },
    { type: "reasoning", text: "In /project", metadata },
    { type: "reasoning", text: fakeToken(), metadata },
    { type: "text", text: "/project/a, /project-b and /other/project/c" },
    { type: "patch", files: ["/project/a"] },
  );
  expect(rebuilt([reply], { directory: "/fork" })[0]?.parts).toMatchObject([
    { text: "In /project", metadata },
    { text: "/fork/a, /project-b and /other/project/c" },
  ]);
});

const ended = (messages: object[], more = {}) => parseSignal({ ...common, event: "idle", messages, ...more });
const tool = (name: string, status: string) => ({ type: "tool", tool: name, state: { status, input: {} } });

test.each([
  ["suggest", "running", undefined, "completed", "completed"],
  ["suggest", "completed", "tool-calls", "completed", "completed"],
  ["suggest", "error", "tool-calls", "interrupted", "failed"],
  ["plan_exit", "completed", "tool-calls", "completed", "completed"],
  ["bash", "running", undefined, "interrupted", "interrupted"],
  ["bash", "completed", "tool-calls", "interrupted", "completed"],
])("a turn whose last call is %s, %s", (name, state, finish, outcome, status) => {
  const signal = ended([message(1, { role: "assistant", finish }, tool(name, state))]);
  expect(signal).toMatchObject({ outcome, conversation: { items: [{ status }] } });
});

test.each([
  ["stop", "completed"],
  ["tool-calls", "failed"],
])("with a reported error, a last reply that finishes with %s is %s", (finish, outcome) => {
  expect(ended([message(1, { role: "assistant", finish })], { error: { name: "APIError" } })).toMatchObject({
    outcome,
  });
});

test.each([
  ["progress", { synthetic: true, metadata: { "kilocode.lifecycle": "transient" } }],
  ["warning", { ignored: true }],
])("Kilo's %s is neither an item nor stored", (_, marks) => {
  const parts = [
    { type: "text", text: "For the screen", ...marks },
    { type: "text", text: "Hello" },
  ];
  const { items, native } = ended([message(1, { role: "assistant" }, ...parts)]).conversation;
  expect([items, native]).toMatchObject([[{ text: "Hello" }], [{ parts: [{ text: "Hello" }] }]]);
});

test("the user's own command is no call of the model's", () => {
  const ran = { type: "tool", tool: "bash", state: { status: "completed", input: { command: "ls" }, output: "a" } };
  const { items } = ended([
    message(
      1,
      { role: "user" },
      { type: "text", text: "The following tool was executed by the user", synthetic: true },
    ),
    message(2, { role: "assistant", parentID: id("msg", 1) }, ran),
    message(3, { role: "assistant" }, ran),
  ]).conversation;
  expect(items).toMatchObject([
    { kind: "user_message", source: "shell", text: "ls" },
    { kind: "tool", text: "a" },
  ]);
});

test.each([true, false])("a prompt in quotes can be edited, when headless is %p", (isHeadless) => {
  const prompt = message(1, { role: "user" }, { type: "text", text: '"say \\"hi\\""' });
  const { items, native } = ended([prompt], { isHeadless }).conversation;
  expect(editRows(reader, native, items, items, "New").rows).toMatchObject([{ parts: [{ text: "New" }] }]);
});

test.each([
  ["anthropic/claude-opus-5.5", false],
  ["gpt-6", true],
])("for Kilo, a turn of %s keeps its reasoning: %p", (modelID, keepsReasoning) => {
  const turn = { rows: [message(1, { role: "assistant", modelID })], keepsReasoning: true };
  expect(withoutClaudesThinking(turn)).toMatchObject({ keepsReasoning });
});

test.each([
  ["1.19.5", [], "opencode"],
  ["mendcode", [], "opencode"],
  [sessionFile([], "/", "opencode").info.version, [], "opencode"],
  ["7.7.7", [], "kilo"],
  [sessionFile([], "/", "kilo").info.version, [], "kilo"],
  ["1.0.23", ["--from", "kilo"], "kilo"],
])("an export of version %s, with %j, is %s's", (version, flags, agent) => {
  using repo = sandbox({});
  const [{ info, messages }] = sampleLog(["One"]);
  imported(repo, [{ info: { ...info, version }, messages }], ...flags);
  expect(repo.json("show").agent).toBe(agent);
});

test.each([
  [null, "interrupted"],
  [0, "completed"],
])("a command whose output speaks of an abort, with the exit status %p, is %s", (exit, status) => {
  const state = { status: "completed", output: "<shell_metadata>\nUser aborted the command\n", metadata: { exit } };
  const messages = [message(1, { role: "assistant" }, { type: "tool", tool: "bash", state })];
  expect(parseSignal({ ...common, event: "idle", messages }).conversation.items).toMatchObject([{ status }]);
});
