import { closeAbandonedTurns, isAbandoned } from "../record/abandoned";
import { Checkout } from "../record/checkout";
import type { Journal } from "../store/journal";
import { locked, type Workspace } from "../workspace";
import { findSessionId, homeElsewhere, requireSession } from "./sessions";

/** Runs `work` on a session as it stands once the lock is held. */
export function writeSession<T>(
  workspace: Workspace,
  name: string | undefined,
  work: (journal: Journal, checkout: Checkout) => T,
): T {
  return locked(workspace, () => {
    const checkout = new Checkout(workspace);
    const id = findSessionId(workspace.repository, name);
    const journal = checkout.open(id) ?? requireSession(workspace.repository, id);
    // With nothing staged, this only brings the session's ref up to its journal.
    journal.commit();
    return work(journal, checkout);
  });
}

/** For reading. What a crash left is put right first: a ref behind its journal, or a turn whose agent is gone. */
export function openSession(workspace: Workspace, name: string | undefined): Journal {
  const { repository } = workspace;
  const journal = requireSession(repository, findSessionId(repository, name));
  if (!journal.isRefBehind() && !(isAbandoned(journal) && !homeElsewhere(repository, journal.id))) return journal;
  return writeSession(workspace, journal.id, (settled, checkout) => {
    closeAbandonedTurns(checkout);
    return settled;
  });
}
