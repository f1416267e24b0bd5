import { expect, test } from "bun:test";
import { lacksWatcher } from "../support/scenarios/watcher";
import { play } from "./play";
import { Templates } from "./site";
import { scriptOf } from "./steps";
import { Tally } from "./world";

const FIRST_SEED = Number(process.env.MENDCODE_SEED ?? 1);
const RUNS = Number(process.env.MENDCODE_RUNS ?? 25);

test.skipIf(lacksWatcher())(
  "under simulated real use, the watcher misses nothing that a full scan finds",
  async () => {
    using templates = new Templates();
    templates.turnWatcherOn();
    const tally = new Tally();
    for (let seed = FIRST_SEED; seed < FIRST_SEED + RUNS; seed++) {
      // A stamp from the last moment is not trusted, and its folder is then checked whatever the watcher says.
      const settle = async (_, played) => void (played % 4 === 0 && (await Bun.sleep(30)));
      expect([seed, await play(templates, scriptOf(seed), tally, undefined, settle)]).toEqual([seed, undefined]);
    }
    expect(tally.get("writes with the watcher on")).toBeGreaterThan(5 * RUNS);
  },
  3_600_000,
);
