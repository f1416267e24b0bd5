import { expect, test } from "bun:test";
import fc from "fast-check";
import { hunkText } from "../../../git/diff/hunks";
import { diffLines } from "../../../git/diff/text";
import { Sandbox } from "../../support/sandbox";

const SEED = Number(process.env.FUZZ_SEED ?? 1);
const SCALE = Number(process.env.FUZZ_SCALE ?? 1);

type Pair = [before: string, after: string];

interface Shape {
  runs: number;
  lines: [min: number, max: number];
  edits: [min: number, max: number];
}

/** A text and an edited copy. Lines come from a vocabulary of some size, with blank lines and brackets among them. */
function editedTexts({ lines, edits }: Shape): fc.Arbitrary<Pair> {
  const between = ([min, max]: [number, number]) => fc.integer({ min, max });
  return fc
    .record({
      length: between(lines),
      editCount: between(edits),
      vocabulary: fc.constantFrom(3, 50, 1000, 1e6),
      fillerShare: fc.constantFrom(0, 15, 40),
      newShare: fc.constantFrom(0, 80),
      editLength: fc.constantFrom(2, 10, 40),
      lineEnd: fc.constantFrom("\n", "\r\n"),
      lastEnds: fc.tuple(fc.nat(4), fc.nat(4)),
      seed: fc.nat(),
    })
    .map(({ length, editCount, vocabulary, fillerShare, newShare, editLength, lineEnd, lastEnds, seed }) => {
      let draws = 0;
      const below = (limit: number) => Bun.hash.xxHash32(String(draws++), seed) % limit;
      const known = () => (below(100) < fillerShare ? ["", "}"][below(2)] : `line ${below(vocabulary)}`);
      const written = () => (below(100) < newShare ? `new é ${draws}` : known());
      const before = Array.from({ length }, known);
      const after = [...before];
      for (let edit = 0; edit < editCount; edit++) {
        const at = below(after.length + 1);
        const cut = after.splice(at, below(editLength));
        if (below(5) === 0) after.splice(below(after.length + 1), 0, ...cut);
        else after.splice(at, 0, ...Array.from({ length: below(editLength) }, written));
      }
      const text = (all: unknown[], hasLastEnd: number) => all.join(lineEnd) + (hasLastEnd ? lineEnd : "");
      return [text(before, lastEnds[0]), text(after, lastEnds[1])];
    });
}

function expectAsGit(pairs: Pair[]): void {
  using folder = new Sandbox();
  const changed = pairs.filter(([before, after]) => before !== after);
  const total = (marks: Uint8Array) => marks.reduce((sum, mark) => sum + mark, 0);
  let patch = "";
  const ours = changed.map(([before, after], at) => {
    const name = String(at).padStart(6, "0");
    folder.write({ [`a/${name}`]: before, [`b/${name}`]: after });
    const sides = [Buffer.from(before), Buffer.from(after)] as const;
    const { added, removed } = diffLines(...sides);
    patch += `--- x/a/${name}\n+++ x/a/${name}\n${[...hunkText(...sides)].join("")}`;
    return `${total(added)}\t${total(removed)}\t{a => b}/${name}`;
  });
  const numstat = () => folder.exec(["git", "diff", "--no-index", "--numstat", "a", "b"]).stdout;
  expect(ours).toEqual(numstat().trimEnd().split("\n"));
  folder.ok(["git", "apply", "--whitespace=nowarn"], { stdin: patch });
  expect(numstat()).toBe("");
}

/** Git gives up the shortest diff in three ways, and each needs a larger input than the last. */
test.each<[string, Shape]>([
  ["short texts", { runs: 300, lines: [0, 30], edits: [1, 4] }],
  ["rewritten blocks with blank lines in them", { runs: 100, lines: [50, 400], edits: [1, 40] }],
  ["more edits than git searches through", { runs: 20, lines: [2000, 4000], edits: [200, 800] }],
  ["long texts, where git stops at a long run", { runs: 5, lines: [50_000, 70_000], edits: [400, 1200] }],
])("%s: the counts are git's, and git applies the hunks", (_, shape) => {
  expectAsGit(fc.sample(editedTexts(shape), { seed: SEED, numRuns: shape.runs * SCALE, unbiased: true }));
});

test("awkward texts: the counts are git's, and git applies the hunks", () => {
  const numbers = (suffix: (at: number) => string) =>
    Array.from({ length: 11_000 }, (_, at) => `${at}${suffix(at)}\n`).join("");
  const plain = numbers(() => "");
  expectAsGit([
    [plain, numbers((at) => (at % 10 ? "" : "x"))],
    [plain, numbers(() => "\r")],
    [plain, plain.split("\n").reverse().join("\n")],
    ["a\nb", "a\nb\n"],
    ["a\nb\n", "a\nb"],
    ["ab\na", "a\nab"],
    ["", "\n"],
    ["a", ""],
    ["a\rb\r", "a\rc\r"],
    ["\ufeffa\n", "a\n"],
    ["\n".repeat(5000), "\n".repeat(3000)],
    ["a\nb\n".repeat(3000), "a\na\nb\n".repeat(2000)],
    ["é😀".repeat(50_000), `${"é😀".repeat(50_000)}!\n`],
  ]);
});

test.each([
  ["an added line goes below its equals", "a\nb\n", "a\na\nb\n", "@@ -1,2 +1,3 @@\n a\n+a\n b\n"],
  ["a replacement stays together", "x\na\na\n", "a\na\na\n", "@@ -1,3 +1,3 @@\n-x\n+a\n a\n a\n"],
  ["a new file starts from line 0", "", "a", "@@ -0,0 +1,1 @@\n+a\n\\ No newline at end of file\n"],
])("%s", (_, before, after, hunks) => {
  expect([...hunkText(Buffer.from(before), Buffer.from(after))].join("")).toBe(hunks);
});
