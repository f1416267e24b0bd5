import { expect, test } from "bun:test";
import { attachmentOf, attachmentsField } from "../../../core/agents/shared/attachments";
import { ItemBuilder } from "../../../core/agents/shared/item-builder";
import { rowsInRange } from "../../../core/agents/shared/log-rows";
import type { Item } from "../../../core/model/transcript";

// A letter is a row, and a capital opens a turn. Each row takes ten bytes.
test.each([
  ["a whole log", "Aaa", "A", undefined, "Aaa", 30],
  ["copied history is passed over", "XxAa", "A", undefined, "Aa", 40],
  ["a later turn is left for the next reading", "AaBb", "A", undefined, "Aa", 20],
  ["without its opening row, no other turn ends it", "aaBb", "A", undefined, "aaBb", 40],
  ["without its opening row, `until` ends it", "aaBb", "A", "B", "aa", 20],
  ["`until` in the first row leaves nothing", "Bb", undefined, "B", "", 0],
  ["`until` before the opening row does not count", "BbAa", "A", "B", "Aa", 40],
  ["an empty log", "", "A", "B", "", 0],
])("rows in range: %s", (_, log, promptId, until, expected, offset) => {
  const rows = [...log].map((row, position) => ({ start: position * 10, row }));
  const range = rowsInRange(
    { rows, end: { log: "log", offset: log.length * 10, message: "counted" } },
    {
      isOpening: (row) => row === promptId,
      isUntil: (row) => row === until,
      opensLaterTurn: (row) => /[A-Z]/.test(row),
    },
  );
  expect(range.rows.map(({ row }) => row).join("")).toBe(expected);
  expect(range.opening?.row).toBe(log.includes("A") ? "A" : undefined);
  expect(range.cursor).toEqual({ log: "log", offset });
});

const tool = { name: "read" };

// Compared as JSON, since the order of the keys is part of what is stored.
test.each<[string, (items: ItemBuilder) => void, Item[]]>([
  [
    "a call without a result is interrupted",
    (items) => items.addCall("c", { tool }),
    [{ itemId: "c", kind: "tool", text: "", status: "interrupted", tool }],
  ],
  [
    "a result joins its call, across other items",
    (items) => {
      items.addCall("c", { tool });
      items.add("m", "agent_message", "Waiting");
      items.addResult("c", "No such file", "failed");
    },
    [
      { itemId: "c", kind: "tool", text: "No such file", status: "failed", tool },
      { itemId: "m", kind: "agent_message", text: "Waiting", status: "completed" },
    ],
  ],
  [
    "a result whose call was read earlier names no tool",
    (items) => items.addResult("c", "Done", "completed"),
    [{ itemId: "c", kind: "tool", text: "Done", status: "completed" }],
  ],
  [
    "a compaction is a notice",
    (items) => items.addCompaction("n"),
    [{ itemId: "n", kind: "notice", text: "Conversation compacted", status: "completed", source: "compaction" }],
  ],
])("items: %s", (_, build, expected) => {
  const items: Item[] = [];
  build(new ItemBuilder(items));
  expect(JSON.stringify(items)).toBe(JSON.stringify(expected));
});

test.each([
  ["image/png", "png"],
  ["application/pdf", "pdf"],
  ["image/svg+xml", "bin"],
  ["image/../../x y", "bin"],
  ["", "bin"],
])("an attachment of type %p is named by its hash and .%s", (mime, extension) => {
  expect(attachmentsField([attachmentOf(mime, btoa("hello"))])).toEqual({
    attachments: [{ name: `2cf24dba5fb0a30e.${extension}`, mime, bytes: 5 }],
  });
});

test("an item without files has no field for them", () => {
  expect(attachmentsField([])).toStrictEqual({});
});
