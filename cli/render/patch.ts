import { type Totals, totalsOf } from "../../core/changes/diff";
import { asGitPatches, headerLines } from "../../core/changes/patch-text";
import { quotePath } from "../../git/base/quote-path";
import { linesIn } from "../../git/diff/hunks";
import type { FilePatch } from "../../git/diff/patch";
import { count, table } from "../terminal/text";
import { type Colors, inert } from "../terminal/ui";

export function showLineCounts({ additions, deletions }: Omit<Totals, "files">, { green, red }: Colors): string {
  return `${green(`+${additions}`)} ${red(`-${deletions}`)}`;
}

function showAmount(patch: FilePatch, colors: Colors): string {
  const { binary, additions, deletions, oldMode, newMode, halves } = patch;
  if (binary) return "binary";
  const isModeOnly = oldMode && newMode && oldMode !== newMode && additions + deletions === 0 && !halves;
  return isModeOnly ? `mode ${oldMode.slice(-3)} → ${newMode.slice(-3)}` : showLineCounts(patch, colors);
}

/** How much of one file changed. */
export function showExtent(patch: FilePatch, colors: Colors): string {
  const { renamedFrom, renamedTo } = patch;
  if (renamedTo !== undefined) return colors.dim("renamed");
  const amount = showAmount(patch, colors);
  return renamedFrom === undefined ? amount : `${amount} ${colors.dim(`from ${quotePath(renamedFrom)}`)}`;
}

export function showStat(patches: readonly FilePatch[], colors: Colors): string[] {
  const rows = patches.map((patch) => [` ${patch.status.padEnd(8)}`, quotePath(patch.path), showExtent(patch, colors)]);
  const totals = totalsOf(patches);
  return [...table(rows), ` ${count(totals.files, "file")} changed, ${showLineCounts(totals, colors)}`];
}

export function* showPatches(patches: readonly FilePatch[], { bold, cyan, green, red }: Colors): Generator<string> {
  const styles: Record<string, ((text: string) => string) | undefined> = { "@": cyan, "+": green, "-": red };
  for (const patch of asGitPatches(patches)) {
    for (const line of headerLines(patch)) yield bold(inert(line));
    for (const line of linesIn(patch.hunks())) {
      // A line's own carriage return is harmless, and a patch without it would not apply.
      const text = line.endsWith("\r") ? `${inert(line.slice(0, -1))}\r` : inert(line);
      yield styles[line.charAt(0)]?.(text) ?? text;
    }
  }
}
