import { userErrorOrThrow } from "../base/errors";
import type { SessionSummary } from "../index/summaries";
import { titleOf } from "../model/state";
import { isAtWork } from "../query/activity";
import { dueReason, isLeftOver } from "../query/settle-rules";
import { locked } from "../record/lock";
import { Journal } from "../store/journal";
import type { Workspace } from "../store/workspace";
import { dropSessions } from "./delete";

export interface AutoSettled {
  id: string;
  title: string;
  reason: string;
}

/**
 * Settles the sessions that are due, and removes the left-over empty ones. Skips any that changed since its summary.
 */
export function tidySessions(workspace: Workspace, summaries: readonly SessionSummary[]): AutoSettled[] {
  const { repository, host } = workspace;
  const settled: AutoSettled[] = [];
  try {
    locked(workspace, (writer) => {
      const at = host.now();
      const leftOver: string[] = [];
      for (const summary of summaries) {
        const { id, state } = summary;
        const journal = Journal.open(repository, id);
        if (journal?.state.events !== state.events || isAtWork(journal)) continue;
        if (isLeftOver(state, at)) leftOver.push(id);
        const reason = dueReason(summary, at);
        if (!reason) continue;
        journal.append({ type: "archived", at, reason });
        journal.commit(writer);
        settled.push({ id, title: titleOf(state), reason });
      }
      dropSessions(writer, leftOver);
    });
  } catch (error) {
    // A repository that cannot be written can still be listed, and the next listing tries again.
    userErrorOrThrow(error);
  }
  return settled;
}
