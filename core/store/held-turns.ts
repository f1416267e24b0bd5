/**
 * Which of a family's turns are in a worktree's files. As a rule they are those of the session that it shows. A fetch
 * gives that session turns without writing a file, and a prompt to another member's agent makes that member the shown
 * one without moving any. The difference is noted then, so that the next switch takes out what is really there.
 */
import type { Repository } from "../../git/repository/repository";
import { liveTurns, type SessionState, type TurnRecord } from "../model/state";
import { familyRoot } from "./family";
import type { Journal } from "./journal";
import { type Mismatch, worktreeState } from "./local";
import type { LockedWorkspace } from "./workspace";

export function mismatchOf(repository: Repository, member: SessionState): Mismatch | undefined {
  return worktreeState.read(repository, repository.worktreeKey)?.mismatches?.[familyRoot(member)];
}

/** Undefined says that the files hold just the shown session's turns. */
export function writeMismatch(workspace: LockedWorkspace, member: SessionState, mismatch: Mismatch | undefined): void {
  const { repository } = workspace;
  const state = worktreeState.read(repository, repository.worktreeKey);
  const { [familyRoot(member)]: known, ...mismatches } = state?.mismatches ?? {};
  if (mismatch?.lacking.length || mismatch?.extra.length) mismatches[familyRoot(member)] = mismatch;
  else if (!known) return;
  if (state) worktreeState.write(workspace, repository.worktreeKey, { ...state, mismatches });
}

function appliedIds(journal: Journal): Set<string> {
  return new Set([...liveTurns(journal).map(({ turnId }) => turnId), ...(journal.state.keptTurns ?? [])]);
}

/** The turns whose changes are in the worktree that shows this session. */
export function heldTurnIds(shown: Journal, repository = shown.repository): Set<string> {
  const { lacking = [], extra = [] } = mismatchOf(repository, shown.state) ?? {};
  return appliedIds(shown).difference(new Set(lacking)).union(new Set(extra));
}

/** The worktree has shown `before`, and from now on shows `after` with the files as they are. */
export function noteFilesStayed(workspace: LockedWorkspace, before: Journal, after: Journal): void {
  const held = heldTurnIds(before, workspace.repository);
  const wanted = appliedIds(after);
  writeMismatch(workspace, after.state, { lacking: [...wanted.difference(held)], extra: [...held.difference(wanted)] });
}

/** These turns' changes have just been written to the files. */
export function noteTurnsWritten(workspace: LockedWorkspace, member: SessionState, turns: readonly TurnRecord[]): void {
  const mismatch = mismatchOf(workspace.repository, member);
  if (!mismatch) return;
  const lacking = [...new Set(mismatch.lacking).difference(new Set(turns.map(({ turnId }) => turnId)))];
  writeMismatch(workspace, member, { ...mismatch, lacking });
}
