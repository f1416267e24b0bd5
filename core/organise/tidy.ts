import { asUserError } from "../errors";
import type { SessionSummary } from "../index/summaries";
import { Journal } from "../store/journal";
import { locked, type Workspace } from "../workspace";
import { isAtWork } from "./activity";
import { dropSessions } from "./delete";
import { dueReason, isLeftOver } from "./rules";

export interface AutoSettled {
  id: string;
  reason: string;
}

/** Applies these sessions' rules, and removes those that are left over empty. One that has changed since is left. */
export function tidySessions(workspace: Workspace, summaries: readonly SessionSummary[]): AutoSettled[] {
  const { repository, host } = workspace;
  const settled: AutoSettled[] = [];
  try {
    locked(workspace, () => {
      const at = host.now();
      const leftOver: string[] = [];
      for (const summary of summaries) {
        const { id, head } = summary;
        const journal = Journal.open(repository, id);
        if (journal?.head.events !== head.events || isAtWork(journal)) continue;
        if (isLeftOver(head, at)) leftOver.push(id);
        const reason = dueReason(summary, at);
        if (!reason) continue;
        journal.append({ type: "archived", at, reason });
        journal.commit();
        settled.push({ id, reason });
      }
      dropSessions(repository, leftOver);
    });
  } catch (error) {
    // A repository that cannot be written can still be listed, and the next listing tries again.
    if (!asUserError(error)) throw error;
  }
  return settled;
}
