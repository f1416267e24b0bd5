/**
 * The promise for recording and for moving files: an operation that is killed or meets a full disk at any write has
 * either taken effect or not begun, by the time of the next command.
 */
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { SCENARIOS } from "../system/crash-site";
import { makesLooseFolder } from "../system/loose-folders";
import { FAULTS, type Fault, lacksStrace, type WriteStep } from "../system/strace";
import { Trial } from "./trial";

const TIMEOUT_MS = 900_000;

type Name = keyof typeof SCENARIOS;

/**
 * No ref names a loose object while it is being written, so the writes of one batch are alike, and one in seven
 * is tried. `MENDCODE_EVERY_FAULT=1` tries them all.
 */
function chosen(steps: WriteStep[]): WriteStep[] {
  if (process.env.MENDCODE_EVERY_FAULT) return steps;
  return steps
    .filter((step) => !makesLooseFolder(step, "project/.git/objects"))
    .filter(({ path }, at) => !/\/(objects|blobs)\//.test(path) || at % 7 === 0);
}

/** Returns whether the operation took effect. */
async function failAt(trial: Trial, fault: Fault, step: WriteStep): Promise<boolean> {
  const { before, between, after } = trial;
  const result = await trial.fail(fault, step);
  const where = `${step.call} ${step.nth} of ${step.path}: ${JSON.stringify(result)}`;
  const { found, fsck, secondRun } = await trial.aftermath();
  const isDone = trial.isDone(found);
  expect(found, where).toEqual(isDone ? after : found.timeline === before.timeline ? before : between);
  expect(fsck, where).toBe("");

  const isHook = trial.operation.args[0] === "hook";
  if (fault !== "a kill" && isHook) expect(result, where).toEqual({ exitCode: 0, stdout: "", stderr: "" });
  else if (fault === "one ENOSPC") expect(result.exitCode, where).toBe(isDone ? 0 : 1);
  // A disk that stays full also takes the output, so the command may fail after its work is done.
  else if (!isDone) expect(result.exitCode, where).not.toBe(0);

  if (!isDone) expect(secondRun, where).toEqual({ exitCode: 0, found: after });
  return isDone;
}

export function testAllOrNothing(names: Name[]): void {
  describe.skipIf(lacksStrace).each(names)("%s", (name) => {
    let trial: Trial;
    let steps: WriteStep[];
    beforeAll(async () => {
      trial = new Trial(SCENARIOS[name]);
      await trial.prepare();
      expect(trial.after).not.toEqual(trial.before);
      steps = chosen(await trial.steps());
    }, TIMEOUT_MS);
    afterAll(() => trial?.[Symbol.dispose]());

    test.each(Object.keys(FAULTS) as Fault[])(
      "is all or nothing after %s at any write",
      async (fault) => {
        const outcomes = new Set<string>();
        for (const step of steps) outcomes.add((await failAt(trial, fault, step)) ? "done" : "not begun");
        // Where the last write is the commit point, only a fault that can be shrugged off lets the operation take effect.
        const canGoEitherWay = name === "a tool step" ? fault === "one ENOSPC" : name !== "merge --context-only";
        expect([...outcomes].sort()).toEqual(canGoEitherWay ? ["done", "not begun"] : ["not begun"]);
      },
      TIMEOUT_MS,
    );
  });
}
