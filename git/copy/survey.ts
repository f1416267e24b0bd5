/** What there is to copy, and how much of it fits the limit. */

import { lstatSync, type Stats } from "node:fs";
import { namesIn } from "../base/disk";
import { baseName, childPath, lineage, onDisk } from "../base/paths";
import { folderKind } from "../base/tool-files";
import type { Selection } from "./selection";

export interface Entry {
  path: string;
  stat: Stats;
}

/** A file, a link or a folder with what is in it. It comes whole or not at all. */
export interface Part {
  path: string;
  /** Each folder comes before its content. */
  entries: Entry[];
  bytes: number;
  /** The file system shares its blocks with the original, until either is written. */
  isCloned: boolean;
}

export interface Survey {
  root: string;
  selection: Selection;
  maxBytes: number;
  canClone(file: Entry): boolean;
}

function isDependencies(path: string): boolean {
  return folderKind(baseName(path)) === "dependencies";
}

/** Undefined if the part is left, or holds nothing but what is left. Stops as soon as it is past the limit. */
export function surveyPart({ root, selection, maxBytes, canClone }: Survey, top: Entry): Part | undefined {
  const part: Part = { path: top.path, entries: [], bytes: 0, isCloned: true };
  const leftBefore = selection.left.length;
  const waiting = [{ entry: top, isInDependencies: false }];
  for (const { entry, isInDependencies } of waiting) {
    const { path, stat } = entry;
    if (stat.isFile() && stat.size > 0) {
      part.bytes += stat.size;
      part.isCloned &&= canClone(entry);
    }
    if (!part.isCloned && part.bytes > maxBytes) {
      selection.leave(top.path, "too_large");
      return undefined;
    }
    if (stat.isFile() || stat.isSymbolicLink()) part.entries.push(entry);
    const names = stat.isDirectory() ? selection.readable(path, () => namesIn(onDisk(root, path))) : undefined;
    if (!names || !(isInDependencies || selection.admitsContent(path, names))) continue;
    part.entries.push(entry);
    const holdsPackages = isInDependencies || isDependencies(path);
    for (const inside of names.map((name) => childPath(path, name))) {
      const found = selection.readable(inside, () => lstatSync(onDisk(root, inside)));
      // A file that lies beside the packages, as `.terraform/terraform.tfstate` does, is no package's own.
      if (
        found &&
        selection.admits(inside, found.isDirectory(), isInDependencies || (holdsPackages && found.isDirectory()))
      )
        waiting.push({ entry: { path: inside, stat: found }, isInDependencies: holdsPackages });
    }
  }
  const isHollow = selection.left.length > leftBefore && part.entries.every(({ stat }) => stat.isDirectory());
  return part.entries.length === 0 || isHollow ? undefined : part;
}

/** Below this size a part may well be settings, and it takes next to nothing from the others. */
const SMALL_BYTES = 1 << 20;

/** What a project needs most in order to run comes first: small things such as `.env`, then its dependencies. */
function rankOf({ path, bytes }: Part): number {
  if (bytes < SMALL_BYTES) return 0;
  return lineage(path).some(isDependencies) ? 1 : 2;
}

export function withinLimit(parts: readonly Part[], maxBytes: number): { taken: Part[]; over: Part[] } {
  const taken: Part[] = [];
  const over: Part[] = [];
  let room = maxBytes;
  for (const part of parts.toSorted((a, b) => rankOf(a) - rankOf(b) || a.bytes - b.bytes)) {
    const cost = part.isCloned ? 0 : part.bytes;
    if (cost > room) over.push(part);
    else {
      taken.push(part);
      room -= cost;
    }
  }
  return { taken, over };
}
