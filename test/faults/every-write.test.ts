import { describe, expect, test } from "bun:test";
import { CrashSite, SCENARIOS } from "../support/system/crash-site";
import { FAULTS, type Fault, lacksStrace, type WriteStep } from "../support/system/strace";

const LANES = 2;
const TIMEOUT_MS = 900_000;

/**
 * No ref names a loose object while it is being written, so the writes of one batch are alike, and one in seven
 * is tried. `MENDCODE_EVERY_FAULT=1` tries them all.
 */
function chosen(steps: WriteStep[]): WriteStep[] {
  return steps.filter(
    ({ path }, at) => process.env.MENDCODE_EVERY_FAULT || !/\/(objects|blobs)\//.test(path) || at % 7 === 0,
  );
}

describe.skipIf(lacksStrace).each(Object.entries(SCENARIOS))("%s", (name, scenario) => {
  test.each(Object.keys(FAULTS) as Fault[])(
    "is all or nothing after %s at any write",
    async (fault) => {
      const outcomes = new Set<string>();
      // Where the last write is the commit point, only a fault that can be shrugged off lets the operation take effect.
      const canGoEitherWay = name === "a tool step" ? fault === "one ENOSPC" : name !== "merge --context-only";
      const lane = async (position: number) => {
        using site = new CrashSite(scenario);
        const isHook = site.operation.args[0] === "hook";
        const before = await site.look();
        const { halfway } = site.operation;
        if (halfway) await site.run(halfway);
        const between = await site.look();
        const steps = chosen(await site.steps());
        const after = await site.look();
        expect(after).not.toEqual(before);

        for (const step of steps.filter((_, at) => at % LANES === position)) {
          const result = await site.fail(fault, step);
          const where = `${step.call} ${step.nth} of ${step.path}: ${JSON.stringify(result)}`;
          site.ageLocks();
          const found = await site.look();
          const isDone = found.git === after.git && found.timeline === after.timeline;
          outcomes.add(isDone ? "done" : "not begun");
          expect(found, where).toEqual(isDone ? after : found.timeline === before.timeline ? before : between);
          expect(await site.fsck(), where).toBe("");

          if (fault !== "a kill" && isHook) expect(result, where).toEqual({ exitCode: 0, stdout: "", stderr: "" });
          else if (fault === "one ENOSPC") expect(result.exitCode, where).toBe(isDone ? 0 : 1);
          // A disk that stays full also takes the output, so the command may fail after its work is done.
          else if (!isDone) expect(result.exitCode, where).not.toBe(0);

          if (isDone) continue;
          expect((await site.run()).exitCode, where).toBe(0);
          expect(await site.look(), where).toEqual(after);
        }
      };
      const lanes = await Promise.allSettled(Array.from({ length: LANES }, (_, position) => lane(position)));
      for (const ended of lanes) if (ended.status === "rejected") throw ended.reason;
      expect([...outcomes].sort()).toEqual(canGoEitherWay ? ["done", "not begun"] : ["not begun"]);
    },
    TIMEOUT_MS,
  );
});
