import { expect, test } from "bun:test";
import fc from "fast-check";
import picocolors from "picocolors";
import { afterKey, inputRows } from "../../../cli/chat/input";
import { parseLine } from "../../../cli/chat/slash";
import { Transcript } from "../../../cli/chat/transcript";
import { showMarkdown } from "../../../cli/render/markdown";

/** A bar marks the cursor. */
const inputAt = (marked: string) => ({ text: marked.replace("|", ""), cursor: marked.indexOf("|") });

test.each([
  ["a👩‍👩‍👧|b", "backspace", "a|b"],
  ["a|éb", "delete", "a|b"],
  ["|a", "backspace", "|a"],
  ["one two  |x", "ctrl-w", "one |x"],
  ["a|bc\nd", "ctrl-k", "a|\nd"],
  ["\nab|", "up", "|\nab"],
  ["abc|\nd", "down", "abc\nd|"],
  ["a|\n😀", "down", "a\n|😀"],
  ["a|b", "up", undefined],
  ["a\nb|c", "home", "a\n|bc"],
  ["a\\|", "enter", "a\n|"],
  ["a|", "enter", undefined],
  ["a|b", "alt-enter", "a\n|b"],
])("%j after %s", (before, name, after) => {
  expect(afterKey(inputAt(before), { name })).toEqual(after && inputAt(after));
});

test.each([
  ["abcd|", ["abcd", ""], [1, 0]],
  ["abc漢|字", ["abc", "漢字", ""], [1, 2]],
  ["a|\n\nb", ["a", "", "b"], [0, 1]],
  [`${"x\n".repeat(5000)}y|`, ["x", "x", "y"], [2, 1]],
])("input %# in four columns and three rows", (marked, rows, [row, column]) => {
  expect(inputRows(inputAt(marked), 4, 3)).toMatchObject({ rows, cursor: { row, column } });
});

test.each([
  ["/undo 3 --merge", { argv: ["undo", "3", "--merge"] }],
  ["/label it's what's wanted", { argv: ["label", "it's what's wanted"] }],
  ["/label 'tests pass' --turn 2", { argv: ["label", "tests pass", "--turn", "2"] }],
  ["/model", { argv: ["session", "model"] }],
  ["/steer Use tabs", { kind: "steer", text: "Use tabs" }],
  ["/etc/hosts is wrong", { kind: "prompt" }],
  ["//review now", { kind: "prompt", text: "/review now" }],
  ["// a comment", { kind: "prompt", text: "// a comment" }],
  ["/constructor", { kind: "unknown" }],
])("%s", (line, meaning) => {
  expect(parseLine(line)).toMatchObject(meaning);
});

test("marks that are part of a file's name stay", () => {
  const text = "Edit __init__.py and src/*.ts and lib/*.js";
  expect(showMarkdown(text, 80, picocolors.createColors(false))).toEqual([text]);
});

test("a reply that arrives in pieces is printed as it would be whole", () => {
  const theme = picocolors.createColors(false);
  const reply =
    "Title\n===\nSome **bold\ntext**.\n\n1. one\n\n2. two\n   more\n\n```\na\n\nb\n```\n| a | b |\n|---|---|\n| 1 | 2 |\n\nEnd";
  fc.assert(
    fc.property(fc.uniqueArray(fc.nat(reply.length), { maxLength: 60, size: "max" }), (cuts) => {
      const printed: string[] = [];
      const transcript = new Transcript(
        theme,
        () => 40,
        (lines) => printed.push(...lines),
      );
      let live: string[] = [];
      for (const [at, end] of [...cuts.sort((a, b) => a - b), reply.length].entries()) {
        transcript.show({ type: "text", text: reply.slice(cuts[at - 1] ?? 0, end) }, []);
        live = transcript.advance();
      }
      expect(printed).toContain("│ b");
      expect([...printed, ...live].slice(1)).toEqual(showMarkdown(reply, 40, theme));
    }),
    { seed: 1, numRuns: 50 },
  );
});
