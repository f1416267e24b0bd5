/** Brings the files that no snapshot holds from one checkout into a new one. Nothing there is replaced. */

import { lstatSync } from "node:fs";
import { lstatIfPresent, namesIn } from "../base/disk";
import { isDiskFull } from "../base/errors";
import { giveNewFilesIn } from "../base/ownership";
import { childPath, compareText, lineage, onDisk, parentPath } from "../base/paths";
import type { Checkouts } from "./links";
import { type CopyPolicy, type Left, Selection } from "./selection";
import { type Staged, Staging } from "./staging";
import type { Stamps } from "./stamps";
import { type Entry, type Part, surveyPart, withinLimit } from "./survey";

export interface CopyJob extends Checkouts {
  /** The uncaptured paths of the old checkout. */
  paths: readonly string[];
  policy: CopyPolicy;
  /** Those of the entries that the new checkout's snapshots would take, so that they would pass for work done there. */
  capturedOf?(entries: readonly Entry[]): Entry[];
  /** Called once all is copied, and before any of it is in its place. */
  beforePlacing?(stamps: Stamps): void;
  /** May throw to stop the copying, which then leaves nothing. */
  progress?(done: number, total: number): void;
}

export interface Copies {
  paths: string[];
  bytes: number;
  /** They take no room of their own. */
  areCloned: boolean;
  left: Left[];
}

/** Making a file takes about as long as copying this many bytes. */
const BYTES_PER_FILE = 64 << 10;

/** The topmost entries that may be copied, and for which the new checkout has a free place. */
function placesFor(job: CopyJob, selection: Selection, path: string): Entry[] {
  const stat = selection.readable(path, () => lstatSync(onDisk(job.from, path)));
  if (!stat || !selection.admitsTop(path, stat.isDirectory())) return [];
  // Recorded files may have a link on the way, which could lead anywhere.
  const isInTheWay = (folder: string) => lstatIfPresent(onDisk(job.to, folder))?.isDirectory() === false;
  if ([...lineage(parentPath(path))].reverse().some(isInTheWay)) return [];
  const there = lstatIfPresent(onDisk(job.to, path));
  if (!there) return [{ path, stat }];
  const names =
    there.isDirectory() && stat.isDirectory() && selection.readable(path, () => namesIn(onDisk(job.from, path)));
  if (!names || !selection.admitsContent(path, names)) return [];
  return names.flatMap((name) => placesFor(job, selection, childPath(path, name)));
}

function planParts(job: CopyJob, selection: Selection, tops: readonly Entry[], staging: Staging): Part[] {
  const { maxBytes } = job.policy;
  const survey = { root: job.from, selection, maxBytes, canClone: (file: Entry) => staging.canClone(file) };
  const { taken, over } = withinLimit(
    tops.flatMap((top) => surveyPart(survey, top) ?? []),
    maxBytes,
  );
  for (const { path } of over) selection.leave(path, "too_large");
  return taken;
}

async function copyParts(job: CopyJob, selection: Selection, tops: readonly Entry[]): Promise<Part[]> {
  using _given = giveNewFilesIn(job.to);
  using staging = new Staging(job, selection);
  const parts = planParts(job, selection, tops, staging);
  const effortOf = (part: Part, { stat }: Entry) =>
    stat.isDirectory() ? 0 : BYTES_PER_FILE + (part.isCloned ? 0 : stat.size);
  let total = 0;
  for (const part of parts) for (const entry of part.entries) total += effortOf(part, entry);
  let done = 0;
  const staged = new Map<Part, Staged>();
  for (const part of parts) {
    const advance = (entry: Entry) => {
      done += effortOf(part, entry);
      job.progress?.(done, total);
    };
    try {
      const result = await staging.stage(part, advance);
      if (result.stamps.has(part.path) || part.entries[0]?.stat.isDirectory()) staged.set(part, result);
    } catch (error) {
      if (!isDiskFull(error)) throw error;
      selection.leave(part.path, "no_space");
    }
  }
  job.progress?.(total, total);
  job.beforePlacing?.(new Map(staged.values().flatMap(({ stamps }) => stamps)));
  for (const { place } of staged.values()) place();
  return [...staged.keys()];
}

export async function copyUncaptured(job: CopyJob): Promise<Copies> {
  const selection = new Selection(job.from, job.policy);
  const places = job.paths.flatMap((path) => selection.listed(path)).flatMap((path) => placesFor(job, selection, path));
  const captured = new Set(job.capturedOf?.(places));
  for (const { path } of captured) selection.leave(path, "not_ignored");
  const tops = places.filter((entry) => !captured.has(entry));
  const parts = tops.length > 0 ? await copyParts(job, selection, tops) : [];
  const bytes = parts.reduce((sum, part) => sum + part.bytes, 0);
  return {
    paths: parts.map(({ path }) => path).sort(compareText),
    bytes,
    areCloned: bytes > 0 && parts.every(({ isCloned }) => isCloned),
    left: selection.left.sort((a, b) => compareText(a.path, b.path)),
  };
}
