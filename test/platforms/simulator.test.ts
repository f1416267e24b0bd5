import { expect, test } from "bun:test";
import { play, showScript } from "../simulator/play";
import { Templates } from "../simulator/site";
import { scriptOf } from "../simulator/steps";
import { Tally } from "../simulator/world";
import { mountDisk } from "./disks";

const disk = mountDisk("folding");
const RUNS = Number(process.env.MENDCODE_RUNS ?? 12);

test.skipIf(!disk)(
  "simulated use leaves the right lines on a disk that folds names",
  async () => {
    using templates = new Templates(disk);
    const tally = new Tally();
    for (let seed = 1; seed <= RUNS; seed++) {
      const failure = await play(templates, scriptOf(seed), tally);
      if (failure) throw new Error(`Seed ${seed}: ${failure.message}\n${showScript(scriptOf(seed))}`);
    }
    expect(tally.get("undo checked line for line")).toBeGreaterThan(0);
  },
  3_600_000,
);
