import { describe, expect, test } from "bun:test";
import { ancestryOf } from "../../../core/agents/cline/forked";
import { headless } from "../../../core/agents/cline/headless";
import { readLog } from "../../../core/agents/cline/log";
import { reader } from "../../../core/agents/cline/reader";
import { REMARK, rowsIn, TEAM_NEWS } from "../../../core/agents/cline/rows";
import { readRows } from "../../../core/agents/shared/reader/conversation";
import { commandIn } from "../../../core/model/transcript";
import { documentOf, reply, result, text, turnOf, typed, use, user } from "../../support/agents/samples/cline";
import { sandbox } from "../../support/sandbox";
import { saved } from "../../support/scenarios/importing";

const read = (...messages: object[]) => readRows(reader, rowsIn(messages));
const said = ({ items }) => items.map(({ kind, text }) => `${kind}: ${text}`);
const HIDDEN = { userRunSpan: 0 };

test.each([
  ["a prompt", typed("m", "Do it"), ["user_message: Do it"], 1],
  ["one after a change of mode", typed("m", "<mode_notice>Switched.</mode_notice>\nDo it"), ["user_message: Do it"], 1],
  ["our command", typed("m", "mend undo 2"), [], 0],
  ["our answer", typed("m", `${REMARK.start}Undid turn 2${REMARK.end}`), [], 0],
  ["a question on our answer", typed("m", `${REMARK.start}Hm${REMARK.end} Why?`), [expect.stringContaining("Why?")], 1],
  ["our briefing", user("m", '<hook_context source="RunStart">\nUndone\n</hook_context>', HIDDEN), [], 0],
  ["Cline's reminder", user("m", "[SYSTEM] This run is not complete", HIDDEN), [], 1],
  ["word from a teammate", typed("m", TEAM_NEWS), [`notice: ${TEAM_NEWS}`], 1],
  [
    "an API error",
    { ...reply("m", text("No")), metadata: { displayOnly: true, displayRole: "error" } },
    ["notice: No"],
    0,
  ],
])("%s", (_, message, items, stored) => {
  const conversation = read(message);
  expect([said(conversation), conversation.native.length]).toEqual([items, stored]);
});

test.each([
  [
    [
      { result: "a", success: true },
      { result: "b", success: true },
    ],
    {},
    "a\nb",
    "completed",
  ],
  [
    [
      { result: "a", success: true },
      { result: "", error: "Exit 1", success: false },
    ],
    {},
    "a\nExit 1",
    "failed",
  ],
  ['{"result":"Created","success":true}', {}, "Created", "completed"],
  ['{"error":"Rejected"}', { is_error: true }, "Rejected", "failed"],
  ['{"result":"of an MCP tool"}', {}, '{"result":"of an MCP tool"}', "completed"],
  ["{ not JSON", {}, "{ not JSON", "completed"],
])("the result %j", (content, more, text, status) => {
  expect(read(result("c", content, more)).items).toMatchObject([{ text, status }]);
});

test("a turn without the screen ends with the summary that it submits", () => {
  const submit = reply("r", use("c", "submit_and_exit", { summary: "All done" }));
  const conversation = read(typed("p", "Do it"), submit, result("c", "Submitted", { name: "submit_and_exit" }));
  expect([conversation.outcome, said(conversation).at(-1)]).toEqual(["completed", "agent_message: All done"]);
  expect(conversation.usage).toEqual({ input: 100, output: 20, cacheRead: 7, cacheWrite: 3 });
});

test.each([
  [{ commands: ["a", "b"] }, "a && b"],
  [{ commands: "a" }, "a"],
  [{ commands: [{ command: "git", args: ["status"] }] }, "git status"],
  [{ commands: [] }, undefined],
  [{ command: "view", path: "a.txt" }, undefined],
])("the command of %j", (input, command) => expect(commandIn(input)).toBe(command));

describe("a log that is written whole", () => {
  const messages = [...turnOf("One"), typed("steer", "Also", HIDDEN), ...turnOf("Two")];
  const summary = { role: "user", content: [text("Summary")] };
  const compaction = { updated_at: "then", source_last_message_key: "id:steer", messages: [summary, messages[3]] };

  test("is read turn by turn, with its compaction once and in its place", () => {
    using repo = sandbox({});
    const log = saved(repo, documentOf(messages), "s.messages.json");
    const first = readLog(log, { from: undefined, promptId: "prompt-One" });
    expect(said(first)).toEqual(["user_message: One", "tool: a.txt", "agent_message: Re: One", "user_message: Also"]);

    saved(repo, JSON.stringify(compaction), "s.compaction.json");
    const late = readLog(log, { from: first.cursor, until: "prompt-Two" });
    const content = [
      { type: "written", message: summary },
      { type: "kept", id: "reply-One" },
    ];
    expect([said(late), late.native]).toMatchObject([["notice: Conversation compacted"], [{ content }]]);
    expect(readLog(log, { from: late.cursor, promptId: "prompt-Two" }).native).toHaveLength(4);
    expect(readLog(log, { from: late.cursor, promptId: "prompt-Two", withHistory: true }).historyRows).toBe(6);

    repo.json("import", log);
    expect(said(repo.json("show", "1")).slice(-2)).toEqual(["user_message: Also", "notice: Conversation compacted"]);
  });

  test("is not read while it is half written", () => {
    using repo = sandbox({});
    expect(readLog(saved(repo, documentOf(messages).slice(0, 500)), { from: undefined })).toBeUndefined();
  });
});

test.each([
  ["the manifest", '{"session_id":"s","workspace_root":"/p"}', "s.messages.json beside it"],
  ["a sub-agent's log", documentOf(turnOf("One"), { origin: { parentThreadId: "main" } }), "started it, main"],
  ["a damaged message", documentOf([{ id: "m", role: "user", content: 1 }]), "messages.0.content"],
])("import refuses %s", (_, content, words) => {
  using repo = sandbox({});
  expect(JSON.stringify(repo.refusal("import", saved(repo, content, "s.json")))).toContain(words);
});

test.each([
  ["a fork of a fork", { fork: { forkedFromSessionId: "2" } }, ["2", "1"]],
  ["a restored checkpoint", { checkpoint: { history: [{ ref: "a", createdAt: 1 }] } }, ["1"]],
  ["any other conversation", { checkpoint: { history: [{ ref: "a", createdAt: 2 }] } }, []],
])("the sources of %s", (_, metadata, sources) => {
  const manifest = (metadata: object) => JSON.stringify({ metadata });
  using repo = sandbox({
    "1/1.json": manifest({ checkpoint: { history: [{ ref: "a", createdAt: 1 }] } }),
    "2/2.json": manifest({ fork: { forkedFromSessionId: "1" } }),
    "3/3.json": manifest(metadata),
  });
  expect(ancestryOf(turnOf("One"), `${repo.root}/3/3.messages.json`).conversations).toEqual(sources);
});

test.each([
  ["cline", {}, true],
  ["anthropic", { CLINE_API_KEY: "dummy-key" }, true],
  // In both of these, Cline would send the token of its own login.
  ["anthropic", {}, false],
  ["openai-codex", {}, false],
])("`send` to %s with %j", (lastUsedProvider, variables, isAccepted) => {
  const loggedIn = { settings: { auth: { accessToken: "dummy" } } };
  const providers = { cline: loggedIn, "openai-codex": loggedIn, anthropic: { settings: { apiKey: "dummy-key" } } };
  using repo = sandbox({ "settings/providers.json": JSON.stringify({ lastUsedProvider, providers }) });
  const check = expect(() => headless.check({ CLINE_DATA_DIR: repo.root, ...variables }));
  (isAccepted ? check.not : check).toThrow("only over ACP");
});

test.each([
  [{}, [], "true"],
  [{ toolAutoApprove: false }, [], "false"],
  [{ planActMode: "plan" }, [], "false"],
  [{}, ["--plan"], "false"],
])("with the settings %j and %j, `send` lets Cline approve all calls: %s", (settings, args, expected) => {
  using repo = sandbox();
  repo.write({ [`${repo.home}/.cline/data/settings/global-settings.json`]: JSON.stringify(settings) });
  expect(headless.start({ args, place: { env: repo.env } }).args.slice(1, 3)).toEqual(["--auto-approve", expected]);
});
