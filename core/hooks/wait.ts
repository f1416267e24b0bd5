/**
 * Most agents signal nothing when a permission question is answered. File times then tell the user's edits during the
 * wait from the call's work, except in a file that both change. That takes a snapshot between the two.
 */
import { callsAreIdle, stepDuringWait } from "../record/calls";
import { writeSession } from "../record/open-session";
import type { Workspace } from "../store/workspace";

/**
 * False once the session has no open call. `waitingAt` is a time by which none of those calls had started, or none of
 * those in `ids`.
 */
export function observeWait(
  workspace: Workspace,
  session: string,
  waitingAt?: number,
  ids?: readonly string[],
): boolean {
  return writeSession(workspace, session, (journal, runningTurns, writer) => {
    const before = journal.state.running;
    if (!before?.activity.open.length) return false;
    stepDuringWait(runningTurns, journal, waitingAt, ids);
    // A file that no snapshot holds may change all through a long wait, and must not fill the journal.
    if (!Bun.deepEquals(journal.state.running, before)) journal.commit(writer);
    return true;
  });
}

export function noteIdleCalls(workspace: Workspace, session: string, ids: readonly string[], at: number): void {
  writeSession(workspace, session, (journal, _, writer) => {
    callsAreIdle(journal, ids, at);
    journal.commit(writer);
  });
}
