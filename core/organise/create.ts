import { FORMAT } from "../../git/base/stored-json";
import type { SessionState } from "../model/state";
import { locked } from "../record/lock";
import { forkOfWorktree } from "../store/fork-worktree";
import { Journal } from "../store/journal";
import { adoptSession } from "../store/local";
import { shortId, type Workspace } from "../store/workspace";
import { redacted } from "./change";
import { checkedTitle } from "./rename";

/** An empty session, which becomes this worktree's current one and is listed although it is empty. */
export function createSession(workspace: Workspace, text?: string): SessionState {
  const { repository, host } = workspace;
  const title = checkedTitle(text);
  return locked(workspace, (writer) => {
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
    adoptSession(writer, journal.id);
    journal.commit(writer);
    return journal.state;
  });
}
