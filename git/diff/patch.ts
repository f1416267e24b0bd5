import { structuredPatch } from "diff";
import { byteLines, isBinary } from "../base/text";
import type { Change } from "../snapshot/compare";
import type { SnapshotEntry } from "../snapshot/view";

/** Beyond this many edits the search for a shortest diff is not worth its time; the file is shown as replaced. */
const MAX_EDITS = 2000;

export interface FilePatch {
  path: string;
  status: "added" | "deleted" | "modified";
  additions: number;
  deletions: number;
  binary: boolean;
  /** Octal type and permissions, as git shows them. */
  oldMode?: string;
  newMode?: string;
  /** Unified diff lines, `@@` headers included. */
  lines: string[];
  /** A file that became a link, or the reverse, is to git a deletion and then an addition. */
  halves?: FilePatch[];
}

function modeOf(entry: SnapshotEntry | undefined): string | undefined {
  if (entry?.type === "link") return "120000";
  return entry?.type === "file" ? (0o100000 | entry.mode).toString(8) : undefined;
}

function statusOf(oldMode: string | undefined, newMode: string | undefined): FilePatch["status"] {
  if (!oldMode) return "added";
  return newMode ? "modified" : "deleted";
}

function replacedWhole(before: Buffer, after: Buffer): string[] {
  const older = byteLines(before);
  const newer = byteLines(after);
  const range = (count: number) => `${count === 0 ? 0 : 1},${count}`;
  const signed = (sign: string) => (line: string) =>
    line.endsWith("\n") ? [sign + line.slice(0, -1)] : [sign + line, "\\ No newline at end of file"];
  return [
    `@@ -${range(older.length)} +${range(newer.length)} @@`,
    ...older.flatMap(signed("-")),
    ...newer.flatMap(signed("+")),
  ];
}

function diffLines(before: Buffer, after: Buffer): string[] {
  if (before.equals(after)) return [];
  if (before.length === 0 || after.length === 0) return replacedWhole(before, after);
  const options = { context: 3, maxEditLength: MAX_EDITS };
  const patch = structuredPatch(
    "",
    "",
    before.toString("latin1"),
    after.toString("latin1"),
    undefined,
    undefined,
    options,
  );
  if (!patch) return replacedWhole(before, after);
  return patch.hunks.flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ]);
}

/** The diff of one file or link. `read` gives the bytes of an entry. */
export function patchOf({ path, from, to }: Change, read: (entry: SnapshotEntry, path: string) => Buffer): FilePatch {
  const oldMode = modeOf(from);
  const newMode = modeOf(to);
  const before = from && oldMode ? read(from, path) : Buffer.alloc(0);
  const after = to && newMode ? read(to, path) : Buffer.alloc(0);
  const binary = (isBinary(before) || isBinary(after)) && from?.id !== to?.id;
  const lines = binary ? [] : diffLines(before, after);
  const count = (sign: string) => lines.reduce((sum, line) => sum + (line.startsWith(sign) ? 1 : 0), 0);
  return {
    path,
    status: statusOf(oldMode, newMode),
    additions: count("+"),
    deletions: count("-"),
    binary,
    oldMode,
    newMode,
    halves:
      oldMode && newMode && from?.type !== to?.type
        ? [patchOf({ path, from }, read), patchOf({ path, to }, read)]
        : undefined,
    lines: lines.map((line) => (/[\u0080-\u00ff]/.test(line) ? Buffer.from(line, "latin1").toString() : line)),
  };
}
