/** Putting a fork away once it has served: its worktree goes, and its session is settled. No turn is lost. */
import { type UserError, userErrorOrThrow } from "../base/errors";
import { type Discarding, forkWorktreeOf, removeForkWorktree } from "../forks/remove-worktree";
import { writeSession } from "../record/open-session";
import { familyOf } from "../store/family";
import type { Journal } from "../store/journal";
import { requireSession, workspaceOf } from "../store/sessions";
import type { Workspace } from "../store/workspace";
import { requireFinished } from "./require-finished";
import { settleSession } from "./settle";

export interface CleanedUp {
  session: string;
  /** The worktree that was removed, if it had one, and what had been rebuilt there. */
  directory?: string;
  discarded?: string[];
  settled: boolean;
  /** Why it stays. */
  error?: Pick<UserError, "code" | "message" | "hint">;
}

/** `here` must not be the fork's own worktree. A refusal is part of the result, so that other forks can follow. */
export async function cleanUpFork(
  here: Workspace,
  session: string,
  reason: string,
  discarding: Discarding,
): Promise<CleanedUp> {
  const result: CleanedUp = { session, settled: false };
  try {
    if (forkWorktreeOf(here.repository, session)) {
      writeSession(await workspaceOf(here, session), session, (journal, running) => requireFinished(running, journal));
      Object.assign(result, await removeForkWorktree(here, session, discarding));
    }
    settleSession(here, session, reason);
    return { ...result, settled: true };
  } catch (error) {
    const { code, message, hint } = userErrorOrThrow(error);
    return { ...result, error: { code, message, hint } };
  }
}

/** The other forks of this one's fan-out that are not put away yet, but for the one that it was merged into. */
export function restOfFanout({ repository }: Workspace, session: string, target: string): Journal[] {
  const fork = requireSession(repository, session);
  const fanout = fork.state.parent?.fanout;
  if (fanout === undefined) return [];
  return familyOf(repository, fork).filter(
    ({ id, state }) =>
      state.parent?.fanout === fanout &&
      id !== session &&
      id !== target &&
      (!state.archived || forkWorktreeOf(repository, id) !== undefined),
  );
}
