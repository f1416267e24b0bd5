/** Patches as a unified diff in git's form. Nothing is escaped for a terminal. */

import { quotePath } from "../../git/base/quote-path";
import type { FilePatch } from "../../git/diff/patch";

function modeLines({ oldMode, newMode }: FilePatch): string[] {
  if (!oldMode) return [`new file mode ${newMode}`];
  if (!newMode) return [`deleted file mode ${oldMode}`];
  return oldMode === newMode ? [] : [`old mode ${oldMode}`, `new mode ${newMode}`];
}

export function patchLines(patch: FilePatch): string[] {
  const { path, oldMode, newMode, binary, lines, halves } = patch;
  if (halves) return halves.flatMap(patchLines);
  const a = quotePath(`a/${path}`);
  const b = quotePath(`b/${path}`);
  const from = oldMode ? a : "/dev/null";
  const to = newMode ? b : "/dev/null";
  const header = [`diff --git ${a} ${b}`, ...modeLines(patch)];
  if (binary) return [...header, `Binary files ${from} and ${to} differ`];
  return lines.length > 0 ? [...header, `--- ${from}`, `+++ ${to}`, ...lines] : header;
}

export function patchText(patches: readonly FilePatch[]): string {
  return patches
    .flatMap(patchLines)
    .map((line) => `${line}\n`)
    .join("");
}
