import { expect, test } from "bun:test";
import { transplant } from "../../../git/merge/transplant";

const text = (letters: string) => Buffer.from(letters.replace(/./g, "$&\n"));

test.each([
  ["below a line that the target lacks", "abH", "abHT", "ab", "abHT", "abT"],
  ["above one", "aHb", "aTHb", "ab", "aTHb", "aTb"],
  ["a change beside one", "aHb", "aHB", "ab", "aHB", "aB"],
  ["a deletion beside one", "aHbc", "aHc", "abc", "aHc", "ac"],
  ["above a line that only the target has", "ab", "aTb", "aXb", "aTXb", "aTXb"],
  ["or below it, as the guide has them", "ab", "aTb", "aXb", "aXTb", "aXTb"],
  ["not a change to a line that it lacks", "aHb", "aTb", "ab", "aTb", undefined],
  ["not in the midst of such lines", "aHIb", "aHTIb", "ab", "aHTIb", undefined],
  ["not a change to a line that it has changed", "abc", "aTc", "aXc", "aTc", undefined],
])("%s", (_, before, after, target, guide, expected) => {
  const result = transplant(text(before), text(after), text(target), text(guide));
  expect(result?.toString().replaceAll("\n", "")).toBe(expected);
});

test("no line is glued to one that has no line end", () => {
  expect(transplant(text("a"), text("aT"), Buffer.from("a\nX"), text("aXT"))?.toString()).toBe("a\nT\nX");
});
