import type { FileReport } from "../../core/history/move-files";
import { quotePath } from "../../git/base/quote-path";
import { table } from "../terminal/text";
import { type Colors, inert, type Lines } from "../terminal/ui";
import { showExtent, showPatches } from "./patch";
import { WHY_LEFT } from "./protected";

const MAX_ROWS = 40;

const REASONS: Record<string, string> = {
  background: "changed while a command of the turn ran in the background",
  credentials: "a credential file, so not captured",
  excluded: "excluded, so not captured",
  foreign: "another session changed it",
  git: "git brought this change",
  ignored: "ignored, so not captured",
  moved: "the only copy of an uncaptured file that the turn moved here",
  occupied: "a folder with uncaptured files is in its place",
  outside: "changed while no tool of the turn was running",
  outside_worktree: "outside the worktree",
  purged: "taken out of the history",
  repository: "a repository of its own",
  reserved: "git cannot store this name",
  sparse: "outside the sparse checkout",
  special: "not a regular file",
  too_large: "too large to capture",
  unknown: "may be someone else's change",
  unreadable: "could not be read",
  worktree: "another worktree",
};

function capped(rows: string[][]): string[][] {
  return rows.length <= MAX_ROWS
    ? rows
    : [...rows.slice(0, MAX_ROWS), ["", `and ${rows.length - MAX_ROWS} more (--json lists all)`, ""]];
}

/** The first words of a report. They never claim more than was done. */
export function headline(
  { isComplete }: FileReport,
  isDryRun: boolean | undefined,
  verb: string,
  past: string,
): string {
  if (isDryRun) return isComplete ? `Would ${verb}` : `Would only partly ${verb}`;
  return isComplete ? past.replace(/^./, (letter) => letter.toUpperCase()) : `Only partly ${past}`;
}

export function showFiles(report: FileReport, colors: Colors, isDryRun = false, verb = "restore"): Lines {
  const { files, patches, notes } = report;
  const results = new Map(report.protected?.map(({ path, result }) => [path, result]));
  const [removed, restored, left] = isDryRun ? ["remove", verb, "skip"] : ["removed", `${verb}d`, "skipped"];
  const written = patches.map((patch) => [
    `  ${patch.status === "deleted" ? removed : restored}`,
    quotePath(patch.path),
    showExtent(patch, colors),
  ]);
  for (const [path, result] of results) {
    if (result === "restored" || result === "removed")
      written.push([`  ${result === "removed" ? removed : restored}`, quotePath(path), colors.dim("protected")]);
  }
  const skipped = files.skipped.map(({ path, reason }) => [
    colors.yellow(`  ${left}`),
    quotePath(path),
    colors.dim(WHY_LEFT[results.get(path) ?? ""] ?? REASONS[reason] ?? inert(reason)),
  ]);
  return [
    ...table([...capped(written), ...capped(skipped)]),
    ...notes.map((note) => `note: ${inert(note)}`),
    ...(isDryRun && patches.length > 0 ? ["", showPatches(patches, colors)] : []),
  ];
}
