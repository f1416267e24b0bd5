import { expect, test } from "bun:test";
import { matchReformatted, matchRewritten, matchSameMeaning } from "../../../git/diff/reformatted";

/** For each new line, the old line that it counts as, or `-`. */
const pairs = (match: typeof matchReformatted, older: string, newer: string) =>
  Array.from(match(newer.split("\n"), older.split("\n")), (at) => (at < 0 ? "-" : at)).join(" ");

test.each([
  ["indentation", "if (a)\nb()", "if (a)\n  b()", "0 1"],
  ["quotes and semicolons", "x = 'a'\ny = 'b'", 'x = "a";\ny = "b";', "0 1"],
  ["a call that is wrapped", "top\nf(one, two)\nend", "top\nf(\n  one,\n  two,\n);\nend", "0 1 1 1 1 2"],
  ["lines that are joined", "top\nf(\n  one,\n  two\n)", "top\nf(one, two)", "0 1"],
  ["a chain", "a.b().c()", "a\n  .b()\n  .c();", "0 0 0"],
  ["a block on one line", "if (a) { b() }", "if (a) {\n  b();\n}", "0 0 0"],
  ["a comment that is rewrapped", "// one two\n// three four", "// one two three\n// four", "0 1"],
  ["an arrow's argument", "map(x => x.id)", "map((x) => x.id)", "0"],
  ["blank lines between functions", "def a(): pass\ndef b(): pass", "def a(): pass\n\n\ndef b(): pass", "0 0 0 1"],
  ["a change beside a reformatting", "x = 'a'\ny = 1", 'x = "a"\ny = 2', "0 -"],
  ["not a new argument", "f(one)", "f(one, two)", "-"],
  ["not a lost argument", "f(one, two)", "f(one)", "-"],
  ["not another operator", "a + b", "a - b", "-"],
  ["not other brackets", "(a + b) * c", "a + b * c", "-"],
  ["not a call in place of a name", "return ready", "return ready()", "-"],
  ["not moved brackets", "(a + b) * c", "a + (b * c)", "-"],
  ["not a string in place of a number", 'x === "1"', "x === 1", "-"],
  ["not a template in place of a string", 'say("a b")', "say(`a b`)", "-"],
  ["not commenting out", "run()", "// run()", "-"],
])("reformatting: %s", (_, older, newer, expected) => expect(pairs(matchReformatted, older, newer)).toBe(expected));

test.each([
  ["one line for another", "top\nold\nend", "top\nnew\nend", "0 1 2"],
  ["the line most alike", "top\nlet a = 1\nlet size = max(2)\nend", "top\nlet size = max(3)\nend", "0 2 3"],
  ["a new line beside a changed one", "top\nlimit = 10\nend", "top\nimport os\nlimit = 20\nend", "0 - 1 2"],
  ["a line that replaces none", "top\nend", "top\nnew\nend", "0 - 1"],
])("rewriting: %s", (_, older, newer, expected) => expect(pairs(matchRewritten, older, newer)).toBe(expected));

test.each([
  ["a.js", "if (a) {\nb()", "if (a) {\n  b()", "0 1"],
  ["a.js", 'join(", ")', 'join(",")', "-"],
  ["a.py", "for a in b:\n  c()\n  done()", "for a in b:\n    c()\n    done()", "0 1 2"],
  ["a.py", "for a in b:\n  c()\n  done()", "for a in b:\n  c()\ndone()", "0 1 -"],
])("white space that has a meaning in %s: %j to %j", (path, older, newer, expected) => {
  expect(pairs((a, b) => matchSameMeaning(a, b, path), older, newer)).toBe(expected);
});
