import { UserError } from "../../core/base/errors";
import type { Workspace } from "../../core/store/workspace";
import { lstatIfPresent, resolveLinks } from "../../git/base/disk";
import { foldedName } from "../../git/base/name-folding";
import { basename, dirname, join, leadsOutside, relative, resolve } from "../../git/platform/paths";

/** Paths as typed, relative to the current folder, made relative to the worktree's root. */
export function worktreePaths({ host, repository }: Workspace, typed: readonly string[]): string[] {
  return typed.map((path) => {
    const full = resolve(resolveLinks(host.cwd), path);
    // The last part may itself be a link, which is then what is meant. Any other gets the spelling that it has on disk.
    const inFolder = join(resolveLinks(dirname(full)), basename(full));
    const real = resolveLinks(inFolder);
    const isRespelt = foldedName(real) === foldedName(inFolder) && !lstatIfPresent(inFolder)?.isSymbolicLink();
    const inside = relative(repository.root, isRespelt ? real : inFolder);
    if (leadsOutside(inside))
      throw new UserError("invalid_input", `${path} is outside the worktree.`, `Name a path under ${repository.root}.`);
    return inside;
  });
}
