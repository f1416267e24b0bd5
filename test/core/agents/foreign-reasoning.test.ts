import { expect, test } from "bun:test";
import { reader as codex } from "../../../core/agents/codex/reader";
import { reader as copilot } from "../../../core/agents/copilot/reader";
import { sessionFile } from "../../../core/agents/opencode/session-file";
import { launcher as pi } from "../../../core/agents/pi/launcher";
import { restoredRows } from "../../../core/agents/shared/reader/resuming";
import { sandbox } from "../../support/sandbox";

const reasoning = { type: "reasoning", id: "rs_1", encrypted_content: "sealed" };
const reply = { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] };
const item = (payload) => ({ type: "response_item", payload });
const compacted = (...replacement_history) => ({ type: "compacted", payload: { message: "", replacement_history } });
const foreignTurn = (rows) => ({ at: 0, prompt: "Go", items: [], rows, keepsCompaction: true, keepsReasoning: false });

test.each([
  ["reasoning", item(reasoning), []],
  ["a reply's id", item({ ...reply, id: "msg_1" }), [item(reply)]],
  [
    "an encrypted part of a result",
    item({ type: "function_call_output", output: [{ encrypted_content: "sealed" }, { text: "ok" }] }),
    [item({ type: "function_call_output", output: [{ text: "ok" }] })],
  ],
  ["reasoning that a compaction carries over", compacted(reasoning, reply), [compacted(reply)]],
  ["a compaction with an encrypted summary", compacted(reply, { type: "compaction", encrypted_content: "sealed" }), []],
])("Codex: another account is not sent %s", (_, row, expected) => {
  expect(restoredRows(codex, foreignTurn([structuredClone(row)]))).toEqual(expected);
});

test("pi: nor the ids that tie OpenAI's items to their reasoning, while a call still has its result", async () => {
  using repo = sandbox({});
  const content = [
    { type: "thinking", thinking: "", thinkingSignature: JSON.stringify(reasoning) },
    { type: "text", text: "Looking.", textSignature: "msg_1" },
    { type: "toolCall", id: "call_1|fc_1", name: "read", thoughtSignature: "sealed" },
  ];
  const rows = [
    { type: "message", id: "a", message: { role: "assistant", content } },
    { type: "message", id: "b", message: { role: "toolResult", toolCallId: "call_1|fc_1", content: [] } },
  ];
  const { log } = await pi.rebuild([foreignTurn(rows)], { directory: repo.root, env: repo.env }, {});
  expect(repo.read(log)).toMatch(/Looking.*"id":"call_1".*"toolCallId":"call_1"/s);
  expect(repo.read(log)).not.toMatch(/sealed|msg_1|fc_1/);
});

test("opencode: nor any part's metadata from the provider", () => {
  const parts = [
    { id: "a", type: "reasoning", text: "", signature: JSON.stringify({ openai: reasoning }) },
    { id: "b", type: "text", text: "Done.", metadata: { openai: { itemId: "msg_1" } } },
  ];
  const { messages } = sessionFile([foreignTurn([{ info: { id: "m", role: "assistant" }, parts }])], "/project");
  expect(messages[0].parts.map(({ text, metadata }) => ({ text, metadata }))).toEqual([{ text: "Done." }]);
});

test.each([
  ["Codex", codex, { type: "turn_context", payload: { approval_policy: "never" } }],
  ["Copilot CLI", copilot, { type: "session.permissions_changed", id: "a", data: { mode: "allow-all" } }],
])("%s is not given a fetched row that sets its permissions", (_, reader, row) => {
  expect([reader.parse(row)?.type, restoredRows(reader, { ...foreignTurn([row]), keepsReasoning: true })]).toEqual([
    row.type,
    [],
  ]);
});
