import type { ObjectStore } from "./store";

const SLACK_BYTES = 4 << 20;

let residentAfterRelease = 0;

/** For a walk through all of history. It reads little twice, yet the packs keep it all and garbage piles up. */
export function releaseMemory(objects: ObjectStore): void {
  if (process.memoryUsage.rss() < residentAfterRelease + SLACK_BYTES) return;
  objects.rescan();
  Bun.gc(true);
  residentAfterRelease = process.memoryUsage.rss();
}
