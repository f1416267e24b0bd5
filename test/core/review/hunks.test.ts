import { expect, test } from "bun:test";
import { FileHunks } from "../../../core/review/hunks";
import { Weave } from "../../../git/merge/weave";

/** A letter is a line, and `_` a blank one. A version is `TURN:LINES`, or without a turn the user's. */
const text = (letters: string) => Buffer.from(letters.replace(/./g, "$&\n").replaceAll("_", ""));

function hunksOf(history: string): FileHunks {
  const [first, ...versions] = history.split(" ");
  const weave = new Weave(text(first));
  for (const version of versions) {
    const [lines, turn] = version.split(":").reverse();
    weave.advance(text(lines), turn ? Number(turn) : undefined);
  }
  return new FileHunks(weave);
}

function shown(file: FileHunks, hunks = file.all()): string {
  const changed = (hunk: (typeof hunks)[0]) => file.linesOf(hunk).filter((line) => /^[-+]/.test(line));
  return hunks.map((hunk) => `${file.turnsOf(hunk)}:${changed(hunk).join("")}`).join(" ");
}

test.each([
  ["a change", "abc 1:aXc", "1:-b+X"],
  ["only the net change", "abc 1:aXc 2:aYc", "1,2:-b+Y"],
  ["nothing if it was taken back", "abc 1:aXc 2:abc", ""],
  ["or if the user took it back", "abc 1:aXc abc", ""],
  ["or put a deleted line back", "abc 1:ac abc", ""],
  ["or wrote over it", "abc 1:aXc 2:aYc aHc", ""],
  ["not the user's line beside it", "abc aHbc 1:aHXc aHXIc", "1:-b+X"],
  ["but a turn's change to the user's line", "abc 1:abcW aHcW 2:aXcW", "2:-H+X 1:+W"],
  ["turns that only touch are apart", "a 1:aX 2:aXY", "1:+X 2:+Y"],
  ["one that wrote inside another's lines is not", "a 1:aXZ 2:aXYZ", "1,2:+X+Y+Z"],
  ["near changes of one turn are one hunk", "abcdefgh 1:XbcdefgY", "1:-a+X-h+Y"],
  ["far ones are two", "abcdefghi 1:XbcdefghY", "1:-a+X 1:-i+Y"],
])("%s", (_, history, expected) => expect(shown(hunksOf(history))).toBe(expected));

test.each([
  ["at unchanged lines", "abc 1:XbY", "1:-a+X 1:-c+Y"],
  ["at blank lines", "a 1:aX_Y", "1:+X+ 1:+Y"],
  ["also after a replacement", "a 1:X_Y", "1:-a+X+ 1:+Y"],
])("a hunk is split %s", (_, history, expected) => {
  const file = hunksOf(history);
  expect(shown(file, file.split(file.all()[0]))).toBe(expected);
});

test("a turn's line stays its own when the user runs a formatter", () => {
  const weave = new Weave(Buffer.from("a = 'a'\n"));
  weave.advance(Buffer.from("a = 'a'\nb = 'b'\n"), 1);
  weave.advance(Buffer.from('a = "a";\nb = "b";\n'));
  expect(shown(new FileHunks(weave))).toBe('1:+b = "b";');
});

test("dropping any hunks removes just their lines, and never one of the user's", () => {
  let seed = 1;
  const below = (limit: number) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return (seed >>> 8) % limit;
  };
  const content = (lines: string[]) => Buffer.from(lines.map((line) => `${line}\n`).join(""));
  for (let round = 0, made = 0; round < 500; round++) {
    const lines = Array.from({ length: 12 }, () => `old${made++}`);
    const weave = new Weave(content(lines));
    for (let turn = 1; turn <= 6; turn++) {
      const isUser = below(3) === 0;
      const added = Array.from({ length: below(3) }, () => `${isUser ? "user" : "turn"}${made++}`);
      lines.splice(below(lines.length + 1), below(3), ...added);
      weave.advance(content(lines), isUser ? undefined : turn);
    }
    const file = new FileHunks(weave);
    const signed = (hunks: ReturnType<typeof file.all>, sign: string) =>
      hunks.flatMap((hunk) => file.linesOf(hunk).flatMap((line) => (line[0] === sign ? line.slice(1) : [])));
    expect(signed(file.all(), "+")).toEqual(lines.filter((line) => line.startsWith("turn")));
    const dropped = file.all().filter(() => below(2) === 0);
    const left = file
      .revised(new Map(dropped.map((hunk) => [hunk, undefined])))
      .toString()
      .split("\n")
      .slice(0, -1);
    const [out, back] = [signed(dropped, "+"), signed(dropped, "-")];
    expect(left.filter((line) => !back.includes(line))).toEqual(lines.filter((line) => !out.includes(line)));
    expect(left.filter((line) => back.includes(line))).toEqual(back);
  }
});
