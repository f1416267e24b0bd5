import { isAbandoned } from "../query/activity";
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

/** For reading. What a crash left is put right first: a ref behind its journal, or a turn whose agent is gone. */
export function openSession(workspace: Workspace, name: string | undefined): Journal {
  const { repository } = workspace;
  const journal = requireSession(repository, findSessionId(repository, name));
  if (!journal.isRefBehind() && !(isAbandoned(journal) && !homeElsewhere(repository, journal.id))) return journal;
  return writeSession(workspace, journal.id, (journal, runningTurns) => {
    closeAbandonedTurns(runningTurns);
    return journal;
  });
}
