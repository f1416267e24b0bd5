/** A 29 MB database that changes in each of 200 calls, with no pause between them and nobody running `gc`. */

import { readFileSync } from "node:fs";
import { HookSession } from "../support/agents/hooks";
import { BINARY, type Sandbox, sandboxOnDisk } from "../support/sandbox";
import { bytesIn, ChangingDatabase, untilPacked } from "../support/scenarios/database";
import { peakMegabytes, type Row, timeProcess } from "./timing";

const CALLS = 200;
const MEGABYTES = 29;
const AT_MOST_TIMES = 5;

/** Measures `.git` ten times a second, until the result is called. */
function watchPeak(repo: Sandbox): () => Promise<number> {
  const samples = `${repo.base}/samples`;
  const watcher = Bun.spawn(["sh", "-c", `while :; do du -sk .git >>"$0" 2>/dev/null; sleep 0.1; done`, samples], {
    cwd: repo.root,
  });
  return async () => {
    watcher.kill();
    await watcher.exited;
    return Math.max(...(readFileSync(samples, "utf8").match(/^\d+/gm) ?? []).map(Number)) * 1024;
  };
}

/** Undoes the newest turn and redoes it, three times. */
function undoCost(repo: Sandbox): { ms: number; megabytes: number } {
  const times = [0, 1, 2].map(() => {
    const ms = timeProcess(repo, [BINARY, "undo"]);
    repo.json("redo");
    return ms;
  });
  const megabytes = peakMegabytes(repo, [BINARY, "undo"]);
  repo.json("redo");
  return { ms: Math.min(...times), megabytes };
}

async function record(turns: number): Promise<Row[]> {
  using repo = sandboxOnDisk({ "a.txt": "a\n" });
  const database = new ChangingDatabase(repo, MEGABYTES);
  const agent = new HookSession(repo);
  const before = bytesIn(repo);
  const peak = watchPeak(repo);
  const hashes = [];
  for (let turn = 0; turn < turns; turn++) {
    hashes.push(database.hash());
    agent.prompt(`Turn ${turn}`);
    for (let call = 0; call < CALLS / turns; call++) database.changeIn(agent);
    agent.stop();
  }
  await untilPacked(repo);
  const row = (measure: string, value: number, atMost?: number) => ({
    measure: `${turns} × ${CALLS / turns} calls: ${measure}`,
    value,
    atMost,
  });
  const share = (bytes: number) => (bytes - before) / database.size;
  const rows: Row[] = [
    row(".git ÷ the file", share(bytesIn(repo)), AT_MOST_TIMES),
    row("the same at its peak", share(await peak()), AT_MOST_TIMES),
    row("show, MB", peakMegabytes(repo, [BINARY, "show"])),
  ];

  using loose = sandboxOnDisk({ "a.txt": "a\n" });
  const unpacked = new ChangingDatabase(loose, MEGABYTES);
  const other = new HookSession(loose);
  // A file in the way of the packing lock keeps both versions whole.
  loose.sh("mkdir -p .git/mendcode; ln -s missing/lock .git/mendcode/pack-lock");
  other.prompt("One call");
  unpacked.changeIn(other);
  other.stop();
  const [ours, baseline] = [undoCost(repo), undoCost(loose)];
  rows.push(
    {
      ...row("undo ÷ undo of whole copies", ours.ms / baseline.ms),
      ms: Math.round(ours.ms),
      "baseline ms": Math.round(baseline.ms),
    },
    row("undo, MB", ours.megabytes),
    row("undo of whole copies, MB", baseline.megabytes),
  );

  for (const hash of hashes.reverse()) {
    repo.json("undo");
    if (database.hash() !== hash) throw new Error("undo did not bring the database back");
  }
  await untilPacked(repo);
  rows.push(row(".git ÷ the file, with every turn undone", share(bytesIn(repo)), AT_MOST_TIMES));
  repo.git("gc", "--quiet", "--prune=now");
  if (repo.fsck()) throw new Error(repo.fsck());
  return [...rows, row("the same after git gc", share(bytesIn(repo)), AT_MOST_TIMES)];
}

export default async () => [...(await record(1)), ...(await record(50))];
