import { UserError } from "../../core/base/errors";
import type { Workspace } from "../../core/store/workspace";
import { resolveLinks } from "../../git/base/disk";
import { basename, dirname, join, leadsOutside, relative, resolve } from "../../git/platform/paths";

/** Paths as typed, relative to the current folder, made relative to the worktree's root. */
export function worktreePaths({ host, repository }: Workspace, typed: readonly string[]): string[] {
  return typed.map((path) => {
    const full = resolve(resolveLinks(host.cwd), path);
    // The last part may itself be a link, which is then what is meant.
    const inside = relative(repository.root, join(resolveLinks(dirname(full)), basename(full)));
    if (leadsOutside(inside))
      throw new UserError("invalid_input", `${path} is outside the worktree.`, `Name a path under ${repository.root}.`);
    return inside;
  });
}
