/** Putting a fork away once it has served: its worktree goes, and its session is settled. No turn is lost. */

import { UserError, userErrorOrThrow } from "../base/errors";
import { forkWorktreeOf } from "../forks/loose-edits";
import { type Discarding, type RemovedWorktree, removeForkWorktree } from "../forks/remove-worktree";
import { nameSession } from "../model/session-name";
import { writeSession } from "../record/open-session";
import type { RunningTurns } from "../record/running-turns";
import { familyOf } from "../store/family";
import type { Journal } from "../store/journal";
import { currentSessionId } from "../store/local";
import { locationElsewhere, requireSession, workspaceOf } from "../store/sessions";
import type { Workspace } from "../store/workspace";
import { requireFinished } from "./require-finished";
import { settleSession } from "./settle";

/** It has the fields of a removed worktree if it had one. */
export interface CleanedUp extends Partial<RemovedWorktree> {
  session: string;
  settled: boolean;
  /** Its worktree, if mendcode did not make that and so leaves it. */
  keptWorktree?: string;
  /** Why it stays. */
  error?: Pick<UserError, "code" | "message" | "hint">;
}

/** A merge brings nothing of another session that has taken the fork's worktree over. */
function requireDoneWith(journal: Journal, runningTurns: RunningTurns): void {
  requireFinished(runningTurns, journal);
  const current = runningTurns.open(currentSessionId(journal.repository) ?? journal.id)?.state;
  if (!current || current.id === journal.id || current.archived) return;
  throw new UserError(
    "conflict",
    `Session ${nameSession(current)} has its worktree now.`,
    "Merge or settle that session first. `mendcode session remove-worktree` removes the worktree all the same.",
  );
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
      writeSession(await workspaceOf(here, session), session, requireDoneWith);
      Object.assign(result, await removeForkWorktree(here, session, discarding));
    } else {
      const location = locationElsewhere(here.repository, session);
      if (location && location.gitDir !== location.commonDir) result.keptWorktree = location.root;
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
