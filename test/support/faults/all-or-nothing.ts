/**
 * The promise for recording and for moving files: an operation that is killed or meets a full disk at any write has
 * either taken effect or not begun, by the time of the next command.
 */
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { CrashSite, SCENARIOS } from "../system/crash-site";
import { makesLooseFolder } from "../system/loose-folders";
import { Stages } from "../system/stages";
import { FAULTS, type Fault, lacksStrace, type WriteStep } from "../system/strace";

const TIMEOUT_MS = 900_000;

type Name = keyof typeof SCENARIOS;
type Look = Awaited<ReturnType<CrashSite["look"]>>;

interface SecondRun {
  exitCode: number;
  found: Look;
}

/** What the next command finds after a fault, and what a second run makes of it if the first had no effect. */
interface Aftermath {
  found: Look;
  fsck: string;
  secondRun?: SecondRun;
}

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

/** A site with what an undisturbed run does in it, which the three faults share. */
class Trial extends CrashSite {
  before!: Look;
  between!: Look;
  after!: Look;
  chosenSteps!: WriteStep[];
  private readonly stages = new Stages(this.repo);
  // Each by the fingerprint of the disk from which it began.
  private readonly aftermaths = new Map<string, Promise<Aftermath>>();
  private readonly secondRuns = new Map<string, Promise<SecondRun>>();
  private readonly lastLooks = new Map<string, Promise<Look>>();

  /** What is expected comes from runs by the real clock, and with random ids. */
  async prepare(): Promise<void> {
    this.before = await this.look();
    const { halfway } = this.operation;
    if (halfway) await this.run(halfway);
    this.between = await this.look();
    this.restore();
    await this.run();
    this.after = await this.look();
    this.chosenSteps = chosen(await this.steps());
  }

  /** The ids are the same in each run, and so the folders for loose objects are too. */
  override async reset(): Promise<void> {
    this.restore();
    this.stages.enter("fault");
  }

  isDone({ git, timeline }: Look): boolean {
    return git === this.after.git && timeline === this.after.timeline;
  }

  aftermath(): Promise<Aftermath> {
    return this.aftermaths.getOrInsertComputed(this.fingerprint(), async () => {
      this.stages.enter("next command");
      const found = await this.look();
      const fsck = this.fsck();
      return { found, fsck, secondRun: this.isDone(found) ? undefined : await this.secondRun() };
    });
  }

  private secondRun(): Promise<SecondRun> {
    return this.secondRuns.getOrInsertComputed(this.fingerprint(), async () => {
      this.stages.enter("second run");
      const { exitCode } = await this.run();
      this.stages.enter("last look");
      return { exitCode, found: await this.lastLooks.getOrInsertComputed(this.fingerprint(), () => this.look()) };
    });
  }

  override [Symbol.dispose](): void {
    this.stages[Symbol.dispose]();
    super[Symbol.dispose]();
  }
}

/** Returns whether the operation took effect. */
async function failAt(trial: Trial, fault: Fault, step: WriteStep): Promise<boolean> {
  const { before, between, after } = trial;
  const result = await trial.fail(fault, step);
  const where = `${step.call} ${step.nth} of ${step.path}: ${JSON.stringify(result)}`;
  trial.ageLocks();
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
    beforeAll(async () => {
      trial = new Trial(SCENARIOS[name]);
      await trial.prepare();
      expect(trial.after).not.toEqual(trial.before);
    }, TIMEOUT_MS);
    afterAll(() => trial?.[Symbol.dispose]());

    test.each(Object.keys(FAULTS) as Fault[])(
      "is all or nothing after %s at any write",
      async (fault) => {
        const outcomes = new Set<string>();
        for (const step of trial.chosenSteps) outcomes.add((await failAt(trial, fault, step)) ? "done" : "not begun");
        // Where the last write is the commit point, only a fault that can be shrugged off lets the operation take effect.
        const canGoEitherWay = name === "a tool step" ? fault === "one ENOSPC" : name !== "merge --context-only";
        expect([...outcomes].sort()).toEqual(canGoEitherWay ? ["done", "not begun"] : ["not begun"]);
      },
      TIMEOUT_MS,
    );
  });
}
