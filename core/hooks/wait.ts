/**
 * Most agents signal nothing when a permission question is answered. File times then tell the user's edits during the
 * wait from the call's work, except in a file that both change. That takes a snapshot between the two.
 */
import { stepDuringWait } from "../record/calls";
import { writeSession } from "../record/open-session";
import type { Workspace } from "../store/workspace";

/** False once the session has no open call. `waitingAt` is a time by which none of those calls had started. */
export function observeWait(workspace: Workspace, session: string, waitingAt?: number): boolean {
  return writeSession(workspace, session, (journal, runningTurns, writer) => {
    if (!journal.state.running?.activity.open.length) return false;
    stepDuringWait(runningTurns, journal, waitingAt);
    journal.commit(writer);
    return true;
  });
}
