import { isBinary } from "../base/text";
import { collectIfLarge } from "../objects/memory";
import type { Change } from "../snapshot/compare";
import type { SnapshotEntry } from "../snapshot/view";
import { type Disguise, hunkText } from "./hunks";
import { pairRenames, type ReadEntry } from "./renames";
import { type Comparison, diffLines } from "./text";

export interface FilePatch {
  path: string;
  status: "added" | "deleted" | "modified";
  additions: number;
  deletions: number;
  binary: boolean;
  /** A renamed file is listed under both paths. Its counts and hunks are with the new one, against the old content. */
  renamedFrom?: string;
  renamedTo?: string;
  /** Octal type and permissions, as git shows them. */
  oldMode?: string;
  newMode?: string;
  /** The unified diff from its first `@@` on, in pieces. Each call reads and compares the file again. */
  hunks(disguise?: Disguise): Iterable<string>;
  /** A file that became a link, or the reverse, is to git a deletion and then an addition. */
  halves?: FilePatch[];
}

type Counts = Pick<FilePatch, "additions" | "deletions" | "binary">;

const UNCHANGED: Counts = { additions: 0, deletions: 0, binary: false };
const NOTHING = Buffer.alloc(0);

function modeOf(entry: SnapshotEntry | undefined): string | undefined {
  if (entry?.type === "link") return "120000";
  return entry?.type === "file" ? (0o100000 | entry.mode).toString(8) : undefined;
}

function statusOf(oldMode: string | undefined, newMode: string | undefined): FilePatch["status"] {
  if (!oldMode) return "added";
  return newMode ? "modified" : "deleted";
}

function countMarks(marks: Uint8Array): number {
  let count = 0;
  for (let at = 0; at < marks.length; at++) count += marks[at] ?? 0;
  return count;
}

function countsOf(before: Buffer, after: Buffer, comparison: Comparison): Counts {
  if (isBinary(before) || isBinary(after)) return { ...UNCHANGED, binary: true };
  const { added, removed } = diffLines(before, after, comparison);
  return { additions: countMarks(added), deletions: countMarks(removed), binary: false };
}

function contentOf(entry: SnapshotEntry | undefined, path: string, read: ReadEntry): Buffer {
  const content = entry && modeOf(entry) ? read(entry, path) : NOTHING;
  collectIfLarge(content.length);
  return content;
}

/** The diff of one file or link. With `renamedFrom`, `from` is what was at that path. */
function patchOf({ path, from, to }: Change, read: ReadEntry, comparison: Comparison, renamedFrom?: string): FilePatch {
  const oldMode = modeOf(from);
  const newMode = modeOf(to);
  const sides = () => [contentOf(from, renamedFrom ?? path, read), contentOf(to, path, read)] as const;
  const counts = from?.id === to?.id ? UNCHANGED : countsOf(...sides(), comparison);
  return {
    path,
    status: renamedFrom === undefined ? statusOf(oldMode, newMode) : "added",
    ...counts,
    renamedFrom,
    oldMode,
    newMode,
    hunks: (disguise) => (counts.additions + counts.deletions > 0 ? hunkText(...sides(), disguise, comparison) : []),
    halves:
      oldMode && newMode && from?.type !== to?.type
        ? [patchOf({ path, from }, read, comparison), patchOf({ path, to }, read, comparison)]
        : undefined,
  };
}

function isEmpty({ additions, deletions, binary, oldMode, newMode }: FilePatch): boolean {
  return additions + deletions === 0 && !binary && oldMode === newMode;
}

/** A patch for each change, made when it is asked for. The counts are those of `git diff --numstat`. */
export function* patchesOf(
  changes: readonly Change[],
  read: ReadEntry,
  comparison: Comparison = {},
): Generator<FilePatch> {
  const renames = pairRenames(changes, read);
  const sources = new Map<string | undefined, Change>();
  for (const change of changes) if (renames.has(change.path)) sources.set(renames.get(change.path), change);
  for (const change of changes) {
    const { path, from, to } = change;
    const renamedTo = modeOf(from) && renames.get(path);
    const source = modeOf(to) && sources.get(path);
    if (renamedTo) yield { path, status: "deleted", ...UNCHANGED, renamedTo, oldMode: modeOf(from), hunks: () => [] };
    else if (source) yield patchOf({ path, from: source.from, to }, read, comparison, source.path);
    else {
      const patch = patchOf(change, read, comparison);
      if (!comparison.ignoreSpace || !isEmpty(patch)) yield patch;
    }
  }
}
