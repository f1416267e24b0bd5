import type { DiskUsage } from "../../core/query/disk-usage";
import { quotePath } from "../../git/base/quote-path";
import { count, showBytes, showTime } from "../terminal/text";

/** The total, and below it its parts. */
export function describeDiskUsage(usage: DiskUsage): [total: string, ...parts: string[]] {
  const { basis, countedAt, standbyBytes } = usage;
  const parts = [
    `${showBytes(usage.objectBytes)} of objects${basis === "upper_bound" ? " (yours included)" : ""}`,
    `${showBytes(usage.localBytes)} of local state and safety copies`,
    `${showBytes(usage.cacheBytes)} of caches`,
    ...(standbyBytes > 0 ? [`${showBytes(standbyBytes)} in the standby`] : []),
  ];
  const age = basis === "counted_earlier" && countedAt !== null ? ` as of ${showTime(countedAt)}` : "";
  return [`${basis === "upper_bound" ? "at most" : "about"} ${showBytes(usage.bytes)}${age}`, ...parts];
}

/** The files that take at least `atLeast` bytes, and then those that cost a whole copy at each change. */
export function describeLargeFiles({ largestFiles, wholeCopies }: DiskUsage, atLeast: number): string[] {
  return [
    ...largestFiles
      .filter(({ path, bytes }) => bytes >= atLeast && !wholeCopies.some((file) => file.path === path))
      .map(({ path, bytes, versions }) => `${quotePath(path)}: ${showBytes(bytes)} in ${count(versions, "version")}`),
    ...wholeCopies.map(({ path, bytes, copies }) => {
      // The count also has the copies that no packing has seen yet.
      const counted = largestFiles.find((file) => file.path === path && file.bytes > bytes);
      return (
        `${quotePath(path)}: ${showBytes(counted?.bytes ?? bytes)} in ${counted?.versions ?? copies} whole copies, ` +
        "since its versions share too little. To stop recording it, list it under snapshot.exclude."
      );
    }),
  ];
}
