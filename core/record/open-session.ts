import { isAbandoned } from "../query/activity";
import { findSession } from "../query/find-session";
import type { Journal } from "../store/journal";
import { findSessionId, homeElsewhere, requireSession } from "../store/sessions";
import type { LockedWorkspace, Workspace } from "../store/workspace";
import { closeAbandonedTurns } from "./abandoned";
import { locked, lockedIfFree } from "./lock";
import { RunningTurns } from "./running-turns";

type SessionWork<T> = (journal: Journal, runningTurns: RunningTurns, writer: LockedWorkspace) => T;

/** Runs `work` on a session as it stands once the lock is held. */
export function writeSession<T>(workspace: Workspace, name: string | undefined, work: SessionWork<T>): T {
  return locked(workspace, (writer) => inSession(writer, name, work));
}

/** The same for one who holds the lock already. */
export function inSession<T>(writer: LockedWorkspace, name: string | undefined, work: SessionWork<T>): T {
  const runningTurns = new RunningTurns(writer);
  const id = findSessionId(writer.repository, name);
  const journal = runningTurns.open(id) ?? requireSession(writer.repository, id);
  // With nothing staged, this only brings the session's ref up to its journal.
  journal.commit(writer);
  return work(journal, runningTurns, writer);
}

/**
 * The step that a command takes before it queries a session. It repairs what a crash left: it moves a session's ref
 * that is behind the journal, and closes a turn whose agent is gone. It does not wait for the lock.
 */
export function repairAndOpen(workspace: Workspace, name: string | undefined): Journal {
  const journal = findSession(workspace.repository, name);
  if (!needsRepair(journal)) return journal;
  const repair: SessionWork<Journal> = (repaired, runningTurns) => {
    closeAbandonedTurns(runningTurns);
    return repaired;
  };
  return lockedIfFree(workspace, (writer) => inSession(writer, journal.id, repair)) ?? journal;
}

/** An abandoned turn is closed only from its own worktree, since closing it takes a snapshot of the files there. */
function needsRepair(journal: Journal): boolean {
  return journal.isRefBehind() || (isAbandoned(journal) && !homeElsewhere(journal.repository, journal.id));
}
