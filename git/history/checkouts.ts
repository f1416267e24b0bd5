/** What would make git refuse to switch branches, and what a switch has left behind. */
import { lstatIfPresent, readIfPresent } from "../base/disk";
import { otherWorktrees } from "../repository/discovery";
import { Repository } from "../repository/repository";

/** The root of another worktree in which a branch is checked out. */
export function worktreeWith({ location, env }: Repository, branch: string): string | undefined {
  return otherWorktrees(location).find((other) => new Repository(other, env).refs.head().branch === branch)?.root;
}

const OPERATIONS: Record<string, string> = {
  "rebase-apply/applying": "am",
  "rebase-apply": "rebase",
  "rebase-merge": "rebase",
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
};

/** The git command that has stopped halfway in this worktree, and that takes `--abort`. */
export function stoppedCommand({ location }: Repository): string | undefined {
  return Object.entries(OPERATIONS).find(([marker]) => lstatIfPresent(`${location.gitDir}/${marker}`))?.[1];
}

/** The commit to which `git rebase --abort` would go back. */
export function startOfRebase({ location: { gitDir } }: Repository): string | undefined {
  const start = readIfPresent(`${gitDir}/rebase-merge/orig-head`) ?? readIfPresent(`${gitDir}/rebase-apply/orig-head`);
  return start?.toString().trim();
}

/** The commits at which HEAD was detached when a checkout took it elsewhere, newest first. */
export function commitsLeftDetached({ refs }: Repository): string[] {
  const left = refs
    .reflog("HEAD")
    .flatMap(({ from, to, action }) =>
      from && from !== to && action.startsWith(`checkout: moving from ${from}`) ? [from] : [],
    );
  return [...new Set(left.reverse())];
}
