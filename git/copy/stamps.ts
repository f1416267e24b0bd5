/** Tells the copies that are still as they were made from what has been written since. */

import type { Stats } from "node:fs";
import { lstatIfPresent, namesIn } from "../base/disk";
import { childPath, onDisk } from "../base/paths";

/** By path, for files and links. A copy keeps its original's time, so any later write gives it another stamp. */
export type Stamps = Map<string, string>;

export function sizeAndTimeOf({ size, mtimeMs }: Stats): string {
  return `${size} ${mtimeMs}`;
}

/** Of everything at or below a path. */
export function stampsAt(root: string, top: string): Stamps {
  const stamps: Stamps = new Map();
  const waiting = [top];
  for (const path of waiting) {
    const stat = lstatIfPresent(onDisk(root, path));
    if (stat?.isDirectory()) for (const name of namesIn(onDisk(root, path))) waiting.push(childPath(path, name));
    else if (stat) stamps.set(path, sizeAndTimeOf(stat));
  }
  return stamps;
}
