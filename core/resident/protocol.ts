/**
 * A hook leaves its work to the worktree's resident process, which has all the code loaded.
 *
 *     hook                    resident
 *     connects           ──▶
 *                        ◀──  ready       without this in time, the hook does the work itself
 *     request            ──▶              from now on, only once the resident has closed the connection
 *                        ◀──  committing  before each commit, so that the hook could finish without repeating it
 *                        ◀──  done        with what is to be printed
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

/** What the recording of an event has for the agent. */
export interface Told {
  /** Goes to the model with a prompt. */
  context?: string;
  /** Are shown to the user after a call or stop. */
  warnings?: string[];
}

/** The commit of a journal by which an event was about to take effect. */
export interface Attempt {
  commit: string;
  told: Told;
}

export interface Done {
  is: "done";
  output: string;
}

export type Report = { is: "ready" } | { is: "committing"; attempt: Attempt } | Done;
