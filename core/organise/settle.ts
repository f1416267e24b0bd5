import type { SettleRules } from "../model/organisation";
import { writeSession } from "../record/open-session";
import type { Journal } from "../store/journal";
import type { LockedWorkspace, Workspace } from "../store/workspace";
import { type Changed, changeSession, oneLine, redacted } from "./change";
import { requireEmptyQueue, requireFinished } from "./require-finished";

const MAX_REASON = 200;

function archive(workspace: LockedWorkspace, journal: Journal, text: string | undefined): Changed {
  const reason = oneLine("A reason", text, MAX_REASON);
  const isChanged = !journal.state.archived;
  if (isChanged)
    journal.append({ type: "archived", at: workspace.host.now(), reason: reason && redacted(journal, reason) });
  journal.commit(workspace);
  return { state: journal.state, isChanged };
}

/** Archives a session even if it is busy. Nothing is lost. Archiving it again keeps the time of the first archiving. */
export function archiveSession(workspace: Workspace, name: string | undefined): Changed {
  return writeSession(workspace, name, (journal, _, writer) => archive(writer, journal, undefined));
}

/** Archives a session that is finished. */
export function settleSession(workspace: Workspace, name: string | undefined, reason?: string): Changed {
  return writeSession(workspace, name, (journal, runningTurns, writer) => {
    requireFinished(runningTurns, journal, "`mendcode session archive` puts it away all the same.");
    return archive(writer, journal, reason);
  });
}

/** For the session's own agent, whose turn is still running. The end of that turn leaves it settled. */
export function settleFromInside(workspace: Workspace, id: string, reason?: string): Changed {
  return writeSession(workspace, id, (journal, _, writer) => {
    requireEmptyQueue(journal);
    return archive(writer, journal, reason);
  });
}

/** Makes a settled session active again. Its settle rules stay off until they are set again. */
export function restoreSession(workspace: Workspace, name: string | undefined): Changed {
  return changeSession(workspace, name, ({ state }, at) => state.archived && { type: "restored", at });
}

/** Adds to the session's rules. With none, turns them all off. */
export function setSettleRules(
  workspace: Workspace,
  name: string | undefined,
  rules: SettleRules | undefined,
): Changed {
  return changeSession(workspace, name, ({ state: { settleRules: old } }, at) => {
    if (!rules) return old && { type: "settle_rules_set", at };
    const idleDays = rules.idleDays ?? old?.idleDays;
    const pullRequestClosed = rules.pullRequestClosed ?? old?.pullRequestClosed;
    return { type: "settle_rules_set", at, rules: { idleDays, pullRequestClosed } };
  });
}
