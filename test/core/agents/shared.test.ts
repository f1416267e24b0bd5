import { expect, test } from "bun:test";
import { attachmentOf, attachmentsField } from "../../../core/agents/shared/attachments";
import { rowsInRange } from "../../../core/agents/shared/log-rows";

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
