/**
 * A hook leaves its work to the worktree's resident process, which has all the code loaded.
 *
 *     hook                    resident
 *     connects           ──▶
 *                        ◀──  ready       without this in time, the hook does the work itself
 *     request            ──▶              from now on, only once the resident has closed the connection
 *                        ◀──  committing  before each commit, so that the hook would not record the event twice
 *                        ◀──  output      what is to be printed, in parts
 *                        ◀──  done
 */

/** A worktree's path may be longer than a socket's name. */
export function residentName(root: string): string {
  return `mendcode ${Bun.hash(root).toString(36)}`;
}

/** What a hook's command line says. */
export interface HookOptions {
  agent: string;
  /** Hooks are installed before tool calls as well as after them. */
  announcesCalls: boolean;
  /** The hook is one of `init --global`. */
  isGlobal: boolean;
}

export interface Request {
  options: HookOptions;
  payload: string;
}

export type Report = { is: "ready" | "done" } | { is: "committing"; commit: string } | { is: "output"; part: string };
