import { isAbandoned } from "../query/activity";
import type { Journal } from "../store/journal";
import { findSessionId, homeElsewhere, requireSession } from "../store/sessions";
import type { Workspace } from "../store/workspace";
import { closeAbandonedTurns } from "./abandoned";
import { locked } from "./lock";
import { RunningTurns } from "./running-turns";

/** Runs `work` on a session as it stands once the lock is held. */
export function writeSession<T>(
  workspace: Workspace,
  name: string | undefined,
  work: (journal: Journal, runningTurns: RunningTurns) => T,
): T {
  return locked(workspace, () => {
    const runningTurns = new RunningTurns(workspace);
    const id = findSessionId(workspace.repository, name);
    const journal = runningTurns.open(id) ?? requireSession(workspace.repository, id);
    // With nothing staged, this only brings the session's ref up to its journal.
    journal.commit();
    return work(journal, runningTurns);
  });
}

/** For reading. What a crash left is put right first: a ref behind its journal, or a turn whose agent is gone. */
export function openSession(workspace: Workspace, name: string | undefined): Journal {
  const { repository } = workspace;
  const journal = requireSession(repository, findSessionId(repository, name));
  if (!journal.isRefBehind() && !(isAbandoned(journal) && !homeElsewhere(repository, journal.id))) return journal;
  return writeSession(workspace, journal.id, (settled, runningTurns) => {
    closeAbandonedTurns(runningTurns);
    return settled;
  });
}
