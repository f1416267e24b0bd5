import { basename, dirname, join, relative, resolve } from "node:path";
import { UserError } from "../../core/base/errors";
import type { Workspace } from "../../core/store/workspace";
import { resolveLinks } from "../../git/base/disk";

/** Paths as typed, relative to the current folder, made relative to the worktree's root. */
export function worktreePaths({ host, repository }: Workspace, typed: readonly string[]): string[] {
  return typed.map((path) => {
    const full = resolve(resolveLinks(host.cwd), path);
    // The last part may itself be a link, which is then what is meant.
    const inside = relative(repository.root, join(resolveLinks(dirname(full)), basename(full)));
    if (inside === ".." || inside.startsWith("../"))
      throw new UserError("invalid_input", `${path} is outside the worktree.`, `Name a path under ${repository.root}.`);
    return inside;
  });
}
