import type { ObjectStore } from "./store";

const SLACK_BYTES = 4 << 20;

let residentAfterRelease = 0;

/** Call this now and then in a walk through all of history. It drops the packs' caches and collects garbage. */
export function releaseMemory(objects: ObjectStore): void {
  if (process.memoryUsage.rss() < residentAfterRelease + SLACK_BYTES) return;
  objects.rescan();
  Bun.gc(true);
  residentAfterRelease = process.memoryUsage.rss();
}

/** Call this after a step of work on a file. By itself the collector waits until copies of a large one have piled up. */
export function collectIfLarge(fileBytes: number): void {
  if (fileBytes > SLACK_BYTES) Bun.gc(true);
}

/** Frees large arrays that are no longer needed. The collector may keep one for as long as the stack looks like it. */
export function discard(...arrays: readonly ArrayBufferView[]): void {
  for (const array of arrays) if (array.byteLength > SLACK_BYTES / 4) (array.buffer as ArrayBuffer).transfer(0);
}
