export interface Location {
  /** The top of the worktree, with links resolved. */
  root: string;
  /** This worktree's HEAD and index. */
  gitDir: string;
  /** The objects and refs that all worktrees share. */
  commonDir: string;
  /** The folder is not a git repository, so its history is kept in the user's data directory. */
  isPrivate: boolean;
}
