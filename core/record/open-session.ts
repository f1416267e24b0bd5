import { isAbandoned } from "../query/activity";
import { findSession } from "../query/find-session";
import type { Journal } from "../store/journal";
import { findSessionId, homeElsewhere, requireSession } from "../store/sessions";
import type { LockedWorkspace, Workspace } from "../store/workspace";
import { closeAbandonedTurns } from "./abandoned";
import { locked } from "./lock";
import { RunningTurns } from "./running-turns";

/** Runs `work` on a session as it stands once the lock is held. */
export function writeSession<T>(
  workspace: Workspace,
  name: string | undefined,
  work: (journal: Journal, runningTurns: RunningTurns, writer: LockedWorkspace) => T,
): T {
  return locked(workspace, (writer) => {
    const runningTurns = new RunningTurns(writer);
    const id = findSessionId(workspace.repository, name);
    const journal = runningTurns.open(id) ?? requireSession(workspace.repository, id);
    // With nothing staged, this only brings the session's ref up to its journal.
    journal.commit(writer);
    return work(journal, runningTurns, writer);
  });
}

/**
 * The step that a command takes before it queries a session. It repairs what a crash left: it moves a session's ref
 * that is behind the journal, and closes a turn whose agent is gone. With nothing to repair, it takes no lock.
 */
export function repairAndOpen(workspace: Workspace, name: string | undefined): Journal {
  const journal = findSession(workspace.repository, name);
  if (!needsRepair(journal)) return journal;
  return writeSession(workspace, journal.id, (repaired, runningTurns) => {
    closeAbandonedTurns(runningTurns);
    return repaired;
  });
}

/** An abandoned turn is closed only from its own worktree, since closing it takes a snapshot of the files there. */
function needsRepair(journal: Journal): boolean {
  return journal.isRefBehind() || (isAbandoned(journal) && !homeElsewhere(journal.repository, journal.id));
}
