import { RESTORE_FILES } from "./commit-format";

/** Where our commits hold the user's files: in a snapshot, which may lie in a subfolder, or in a safety copy. */
const HOLDER = new RegExp(`^(?:${RESTORE_FILES.before}|${RESTORE_FILES.after}|(?:[^/]+/)*?worktree)/`);

/** The path in the worktree of what one of our commits holds at `pathInCommit`. Undefined for our own records. */
export function worktreePathOf(pathInCommit: string): string | undefined {
  const holder = HOLDER.exec(pathInCommit)?.[0];
  return holder && pathInCommit.slice(holder.length);
}

/** The name that all versions of a file share, wherever in a commit they lie. */
export function fileNameOf(pathInCommit: string): string {
  return worktreePathOf(pathInCommit) ?? pathInCommit;
}
