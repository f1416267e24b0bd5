/**
 * Many faults leave the same bytes on disk, and more second runs do. With the binary's clock and ids fixed, what a
 * command does next depends on those bytes alone, so it is found out once for each state of the disk.
 */
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import type { Sandbox } from "../sandbox";

/** In the order in which they follow a fault. Each has a time and ids of its own, as separate commands do. */
const STAGES = ["fault", "next command", "second run", "last look"] as const;
export type Stage = (typeof STAGES)[number];

/** The fixed clock is ahead, so that the files of every run are older than its time, as they are by a real clock. */
const LEAD_MS = 3_600_000;

export class Stages {
  private readonly start = Date.now() + LEAD_MS;
  /** Outside the sandbox, where no fault is aimed. */
  private readonly counters: string;

  /** Undefined while the real clock is in use. */
  current?: Stage;

  constructor(private readonly repo: Sandbox) {
    this.counters = mkdtempSync(`${dirname(repo.base)}/mendcode-counters-`);
  }

  /** Fixes the time and the ids of the commands that follow in the sandbox, git's too. */
  enter(stage: Stage): void {
    this.current = stage;
    for (const name of readdirSync(this.counters)) rmSync(`${this.counters}/${name}`);
    const time = this.start + STAGES.indexOf(stage) * 1000;
    const gitTime = `${Math.floor(time / 1000)} +0000`;
    Object.assign(this.repo.env, {
      MENDCODE_TEST_TIME: String(time),
      MENDCODE_TEST_SEED: `${this.start} ${stage}`,
      MENDCODE_TEST_COUNTERS: this.counters,
      GIT_AUTHOR_DATE: gitTime,
      GIT_COMMITTER_DATE: gitTime,
    });
  }

  [Symbol.dispose](): void {
    rmSync(this.counters, { recursive: true });
  }
}
