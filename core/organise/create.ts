import { FORMAT } from "../../git/snapshot/snapshot";
import { forkOfWorktree } from "../family/fork-worktree";
import type { Head } from "../model/state";
import { Journal } from "../store/journal";
import { adoptSession } from "../store/local";
import { locked, shortId, type Workspace } from "../workspace";
import { redacted } from "./change";
import { checkedTitle } from "./rename";

/** An empty session, which becomes this worktree's current one and is listed although it is empty. */
export function createSession(workspace: Workspace, text?: string): Head {
  const { repository, host } = workspace;
  const title = checkedTitle(text);
  return locked(workspace, () => {
    const journal = new Journal(repository, shortId(host));
    journal.append({
      type: "session_started",
      at: host.now(),
      format: FORMAT,
      id: journal.id,
      title: title && redacted(journal, title),
      readOnly: forkOfWorktree(repository.location)?.readOnly,
      isKept: true,
    });
    adoptSession(workspace, journal.id);
    journal.commit();
    return journal.head;
  });
}
