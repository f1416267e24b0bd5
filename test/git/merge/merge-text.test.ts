import { expect, test } from "bun:test";
import fc from "fast-check";
import { mergeText } from "../../../git/merge/text";
import { type Sandbox, sandbox } from "../../support/sandbox";

const LABELS = { ours: "ours", theirs: "theirs" };
/** For a longer search: `MENDCODE_SEED=7 MENDCODE_RUNS=5000`, which also prints the counts. */
const SEARCH = { seed: Number(process.env.MENDCODE_SEED ?? 1), numRuns: Number(process.env.MENDCODE_RUNS ?? 300) };

type Sides = [base: string, ours: string, theirs: string];

function merge([base, ours, theirs]: Sides) {
  const { merged, isClean } = mergeText(Buffer.from(base), Buffer.from(ours), Buffer.from(theirs), LABELS);
  return { text: merged.toString(), isClean };
}

/** A file and two edited copies. Each line is one of `choices`, where null stands for a line like no other. */
function edited(choices: (string | null)[]): fc.Arbitrary<Sides> {
  const linesOf = (minLength: number, maxLength: number) =>
    fc.array(fc.constantFrom(...choices), { minLength, maxLength, size: "max" });
  const edits = fc.array(fc.tuple(fc.nat(999), fc.nat(2), linesOf(0, 2)), { minLength: 1, maxLength: 2 });
  const ends = fc.tuple(fc.constantFrom("\n", "\r\n"), fc.boolean());
  return fc.tuple(linesOf(5, 35), edits, edits, ends).map(([start, ours, theirs, [end, hasLastEnd]]) => {
    let count = 0;
    const named = (lines: (string | null)[]) => lines.map((line) => line ?? `line ${count++}`);
    const base = named(start);
    const text = (splices: typeof ours) => {
      const lines = [...base];
      for (const [at, removed, added] of splices) lines.splice(at % (lines.length + 1), removed, ...named(added));
      return lines.join(end) + (hasLastEnd ? end : "");
    };
    return [text([]), text(ours), text(theirs)];
  });
}

function compareWithGit(repo: Sandbox, sides: Sides) {
  const [base, ours, theirs] = sides;
  repo.write({ base, ours, theirs });
  const git = repo.exec(["git", "merge-file", "-p", "ours", "base", "theirs"]);
  const { text, isClean } = merge(sides);
  if (!isClean) return git.exitCode === 0 ? "onlyWeRefuse" : "bothRefuse";
  return git.exitCode !== 0 ? "onlyGitRefuses" : text === git.stdout ? "same" : "different";
}

/** Among repeated lines, git merges some edits whose place is in doubt. */
test.each([
  ["distinct lines", [null], 0],
  ["half of the lines repeated, as in code", [null, null, null, "}", "", "return;"], 0.08],
  ["nothing but three repeated lines", ["a", "b", "c"], 0.15],
])("merges of %s agree with git merge-file", (name, choices, mayRefuse) => {
  using repo = sandbox();
  const counts = { same: 0, bothRefuse: 0, onlyWeRefuse: 0, onlyGitRefuses: 0, different: 0 };
  for (const sides of fc.sample(edited(choices), { ...SEARCH, unbiased: true })) counts[compareWithGit(repo, sides)]++;
  if (process.env.MENDCODE_RUNS) console.log(name, counts);
  expect(Math.min(counts.same, counts.bothRefuse)).toBeGreaterThan(SEARCH.numRuns / 10);
  expect(counts.different + counts.onlyGitRefuses).toBe(0);
  expect(counts.onlyWeRefuse).toBeLessThanOrEqual(mayRefuse * SEARCH.numRuns);
});

test("a merge whose result depends on where an edit is placed among equal lines is a conflict", () => {
  // We turn `a` into a `b`, and they add a `b`. Read from the top, the two look like one, and theirs would be lost.
  expect(merge(["a\nb\nb\n}\na\n", "b\nb\nb\n}\na\n", "a\nb\nb\nb\n}\na\n"]).isClean).toBe(false);
});

test("markers follow the file's line ends, and start on a line of their own", () => {
  const { text } = merge(["a\r\nb", "a\r\nx", "a\r\ny"]);
  expect(text).toBe("a\r\n<<<<<<< ours\r\nx\r\n=======\r\ny\r\n>>>>>>> theirs\r\n");
});

test("a file of 20,000 lines, half of them repeated, merges", () => {
  const text = (edits: Record<number, string>) =>
    Array.from({ length: 20_000 }, (_, at) => `${edits[at] ?? (at % 2 ? "}" : at)}\n`).join("");
  const [ours, theirs] = [
    { 4: "ours", 19000: "ours" },
    { 400: "theirs", 19990: "theirs" },
  ];
  expect(merge([text({}), text(ours), text(theirs)])).toEqual({ text: text({ ...ours, ...theirs }), isClean: true });
});
