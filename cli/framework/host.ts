/**
 * The real clock and random ids, unless a test of the binary asks for predictable ones:
 *
 *     MENDCODE_TEST_TIME       The time, in milliseconds since 1970. It stands still, unless a step is set.
 *     MENDCODE_TEST_TIME_STEP  Milliseconds that this clock advances after each reading.
 *     MENDCODE_TEST_SEED       Any text. The same seed gives the same sequence of ids.
 *     MENDCODE_TEST_COUNTERS   A folder in which the readings and ids are counted. A step or a seed needs it, so that
 *                              each process goes on where the last one stopped, and no two get the same id.
 */

import { mkdirSync, writeFileSync } from "node:fs";
import { UserError } from "../../core/base/errors";
import { stopResidentIfUnwanted } from "../../core/resident/lifetime";
import type { Host } from "../../core/store/workspace";
import { packInBackground } from "../../core/upkeep/auto-pack";
import type { Environment } from "../../git/base/environment";
import { errno } from "../../git/base/errors";
import { platform } from "../../git/platform/current";
import { isAbsolute, ownPath } from "../../git/platform/paths";
import { startWatcherIfMissed } from "../../git/watch/start";

export function processHost(cwd: string): Host {
  const env = platform.environment();
  return {
    cwd: ownPath(cwd),
    env,
    now: testClock(env) ?? Date.now,
    uuid: seededIds(env) ?? (() => crypto.randomUUID()),
    afterWriting(workspace) {
      packInBackground(workspace);
      startWatcherIfMissed(workspace.repository);
      stopResidentIfUnwanted(workspace);
    },
  };
}

function testClock(env: Environment): Host["now"] | undefined {
  const start = milliseconds(env, "MENDCODE_TEST_TIME");
  if (start === undefined) return undefined;
  const step = milliseconds(env, "MENDCODE_TEST_TIME_STEP");
  if (!step) return () => start;
  const nextReading = sharedCounter(env, "time");
  return () => start + step * nextReading();
}

function seededIds(env: Environment): Host["uuid"] | undefined {
  const seed = env.MENDCODE_TEST_SEED;
  if (!seed) return undefined;
  const nextNumber = sharedCounter(env, "id");
  return () => Bun.randomUUIDv5(`${seed} ${nextNumber()}`, "oid");
}

function milliseconds(env: Environment, variable: string): number | undefined {
  const text = env[variable];
  if (!text) return undefined;
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new UserError("invalid_input", `${variable} takes milliseconds, not "${text}".`, "Correct it, or unset it.");
}

/** Counts from 0 across processes. A number belongs to the process that creates its file, such as `id-3`. */
function sharedCounter(env: Environment, name: string): () => number {
  const folder = env.MENDCODE_TEST_COUNTERS ?? "";
  if (!isAbsolute(folder)) {
    const message = "MENDCODE_TEST_SEED and MENDCODE_TEST_TIME_STEP need a folder to count in.";
    throw new UserError("invalid_input", message, "Set MENDCODE_TEST_COUNTERS to the full path of a new folder.");
  }
  mkdirSync(folder, { recursive: true });
  let next = 0;
  return () => {
    for (;;) {
      const number = next++;
      try {
        writeFileSync(`${folder}/${name}-${number}`, "", { flag: "wx" });
        return number;
      } catch (error) {
        if (errno(error) !== "EEXIST") throw error;
      }
    }
  };
}
