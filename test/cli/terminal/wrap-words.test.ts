import { expect, test } from "bun:test";
import fc from "fast-check";
import { cutWords } from "../../../cli/terminal/text";
import { wrapCode, wrapWords } from "../../../cli/terminal/wrap-words";

test.each<[string, string, number, string[]]>([
  ["a hint hangs", "hint: one two three four", 16, ["hint: one two", "      three four"]],
  ["a command is one word", "Run `git log -p` now.", 13, ["Run", "`git log -p`", "now."]],
  ["the margin gives way", "hint: Run `mendcode redo`.", 18, ["hint: Run", "  `mendcode redo`."]],
  ["an id is never broken", "in 51c67f1c7873 now", 8, ["in", "51c67f1c7873", "now"]],
  ["a lone backtick is a letter", "a ` b c d", 5, ["a ` b", "c d"]],
  ["wide characters count twice", "漢字 漢字 漢字", 9, ["漢字 漢字", "漢字"]],
  ["a row", "ab  cd  one two three four five six", 32, ["ab  cd  one two three four five", "        six"]],
  ["a style is closed on each line", "\x1b[2mab cd\x1b[22m", 3, ["\x1b[2mab\x1b[22m", "\x1b[2mcd\x1b[22m"]],
])("%s", (_, text, width, expected) => {
  expect(wrapWords(text, width)).toEqual(expected);
});

test("wrapping keeps every word, and only a line of one word is too wide", () => {
  const words = fc.array(fc.stringMatching(/^[a-z]{1,30}$/), { minLength: 1, maxLength: 40 });
  const holds = (all: string[], width: number) => {
    const lines = wrapWords(all.join(" "), width);
    expect(lines.flatMap((line) => line.trim().split(" "))).toEqual(all);
    expect(lines.filter((line) => line.length > width && line.trim().includes(" "))).toEqual([]);
  };
  fc.assert(fc.property(words, fc.integer({ min: 5, max: 100 }), holds), { seed: 1 });
});

test("code hangs under itself, and without a width stays as it is", () => {
  expect(wrapCode("7  ", "\tcall(one, two)", 18)).toEqual(["7      call(one,", "         two)"]);
  expect(wrapCode("7  ", "\tcall(one, two)", undefined)).toEqual(["7  \tcall(one, two)"]);
});

test.each<[string, number, string]>([
  ["Fix the login", 13, "Fix the login"],
  ["Fix the login", 12, "Fix the…"],
  ["A supercalifragilistic", 10, "A superca…"],
])("%s is cut to %d columns", (text, width, expected) => {
  expect(cutWords(text, width)).toBe(expected);
});
