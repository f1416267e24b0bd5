import { expect, test } from "bun:test";
import { stemOf } from "../../../core/agents/opencode/messages";
import { sessionFile } from "../../../core/agents/opencode/session-file";
import { parseSignal } from "../../../core/agents/opencode/signals";
import { redactSigned } from "../../../core/secrets/redact";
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
