import { type Totals, totalsOf } from "../../core/changes/diff";
import { patchLines } from "../../core/changes/patch-text";
import { quotePath } from "../../git/base/quote-path";
import type { FilePatch } from "../../git/diff/patch";
import { count, table } from "../terminal/text";
import { type Colors, inert } from "../terminal/ui";

export function showLineCounts({ additions, deletions }: Omit<Totals, "files">, { green, red }: Colors): string {
  return `${green(`+${additions}`)} ${red(`-${deletions}`)}`;
}

/** How much of one file changed. */
export function showExtent(patch: FilePatch, colors: Colors): string {
  const { binary, lines, oldMode, newMode, halves } = patch;
  if (binary) return "binary";
  const isModeOnly = oldMode && newMode && lines.length === 0 && !halves;
  return isModeOnly ? `mode ${oldMode.slice(-3)} → ${newMode.slice(-3)}` : showLineCounts(patch, colors);
}

export function showStat(patches: readonly FilePatch[], colors: Colors): string[] {
  const rows = patches.map((patch) => [` ${patch.status.padEnd(8)}`, quotePath(patch.path), showExtent(patch, colors)]);
  const totals = totalsOf(patches);
  return [...table(rows), ` ${count(totals.files, "file")} changed, ${showLineCounts(totals, colors)}`];
}

export function showPatches(patches: readonly FilePatch[], { bold, cyan, green, red }: Colors): string[] {
  const styles: Record<string, ((text: string) => string) | undefined> = { "@": cyan, "+": green, "-": red };
  return patches
    .flatMap((patch) => patch.halves ?? patch)
    .flatMap((patch) => {
      const all = patchLines(patch);
      const headerLength = all.length - patch.lines.length;
      return all.map((line, at) => {
        // A line's own carriage return is harmless, and a patch without it would not apply.
        const text = line.endsWith("\r") ? `${inert(line.slice(0, -1))}\r` : inert(line);
        return (at < headerLength ? bold : styles[line.charAt(0)])?.(text) ?? text;
      });
    });
}
