/** Patches as a unified diff in git's form. Nothing is escaped for a terminal. */

import { quotePath } from "../../git/base/quote-path";
import type { FilePatch } from "../../git/diff/patch";

function modeLines({ oldMode, newMode }: FilePatch): string[] {
  if (!oldMode) return [`new file mode ${newMode}`];
  if (!newMode) return [`deleted file mode ${oldMode}`];
  return oldMode === newMode ? [] : [`old mode ${oldMode}`, `new mode ${newMode}`];
}

/** The lines above a patch's hunks. */
export function headerLines(patch: FilePatch): string[] {
  const { path, renamedFrom, oldMode, newMode, binary, additions, deletions } = patch;
  const a = quotePath(`a/${renamedFrom ?? path}`);
  const b = quotePath(`b/${path}`);
  const from = oldMode ? a : "/dev/null";
  const to = newMode ? b : "/dev/null";
  const header = [`diff --git ${a} ${b}`, ...modeLines(patch)];
  if (renamedFrom !== undefined) header.push(`rename from ${quotePath(renamedFrom)}`, `rename to ${quotePath(path)}`);
  if (binary) return [...header, `Binary files ${from} and ${to} differ`];
  return additions + deletions > 0 ? [...header, `--- ${from}`, `+++ ${to}`] : header;
}

/** The patches as git lists them: a rename is one, and a change between file and link is two. */
export function asGitPatches(patches: readonly FilePatch[]): FilePatch[] {
  return patches.flatMap((patch) => (patch.renamedTo === undefined ? (patch.halves ?? patch) : []));
}

export function patchText(patches: readonly FilePatch[]): string {
  return asGitPatches(patches)
    .flatMap((patch) => [`${headerLines(patch).join("\n")}\n`, ...patch.hunks()])
    .join("");
}
