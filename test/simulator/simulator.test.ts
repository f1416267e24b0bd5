import { expect, test } from "bun:test";
import { play, showScript, shrink } from "./play";
import { Templates } from "./site";
import { scriptOf } from "./steps";
import { scoreWhy } from "./why";
import { Tally } from "./world";

const FIRST_SEED = Number(process.env.MENDCODE_SEED ?? 1);
const RUNS = Number(process.env.MENDCODE_RUNS ?? 200);

/** A run that never came to one of these would pass without having tested it. */
const HAS_TO_OCCUR = [
  "calls in parallel",
  "calls approved after a wait",
  "calls denied",
  "calls left in the background",
  "calls reported late",
  "calls beside another session's turn",
  "turns cut off",
  "turns from another clone",
  "edit: move in in a turn",
  "edit: rename in a turn",
  ...["commit", "pull", "merge", "rebase", "cherry-pick", "checkout", "stash", "stash pop"].map(
    (name) => `git ${name} in a turn`,
  ),
  ...["undo", "redo", "revert", "fork", "switch", "merge"].map((name) => `${name} checked line for line`),
  "undo around a later edit",
  "undo around another's edit during the turn",
  "undo partial: the writer cannot be known",
  "undo refused: a file has changed since",
  "undo refused: lines collide",
  "undo refused: the writer cannot be known",
  "merge refused: lines collide",
  "forks of forks",
  "forks of undone turns",
  "merges of revived turns",
  "fork into a worktree done",
  "prompts while the worktree shows another session",
  "merges of inherited turns",
  "merges repeated in another clone",
  "recover done",
  "blame: a turn's line, named",
];

test("under simulated real use, every command leaves the right lines, and none is refused needlessly", async () => {
  using templates = new Templates();
  const tally = new Tally();
  for (let seed = FIRST_SEED; seed < FIRST_SEED + RUNS; seed++) {
    const first = await play(templates, scriptOf(seed), tally);
    if (!first) continue;
    const { script, failure } = await shrink(templates, scriptOf(seed), first);
    throw new Error(`Seed ${seed}: ${failure.message}\n${showScript(script)}`);
  }
  expect(HAS_TO_OCCUR.filter((name) => !tally.has(name))).toEqual([]);
  // Naming nobody is always safe, and of no use.
  const named = tally.get("blame: a turn's line, named") ?? 0;
  expect(tally.get("blame: a turn's line, not named") ?? 0).toBeLessThan(named);
}, 3_600_000);

test("after rebases and squashes, why names only turns that wrote a commit's lines, and nearly all of them", async () => {
  using templates = new Templates();
  const { named, rightlyNamed, lines, foundLines, rebases } = await scoreWhy(templates, FIRST_SEED, 30);
  expect(rebases).toBeGreaterThan(15);
  expect(rightlyNamed).toBe(named);
  expect(foundLines / lines).toBeGreaterThan(0.85);
}, 600_000);
