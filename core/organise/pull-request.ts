import { UserError } from "../base/errors";
import { preview } from "../base/text";
import type { PullRequest } from "../model/organisation";
import type { Journal } from "../store/journal";
import { findSessionId, requireSession, workspaceOf } from "../store/sessions";
import type { Workspace } from "../store/workspace";
import { type Changed, changeSession, redacted } from "./change";
import { PULL_REQUEST_URL, viewPullRequest } from "./gh";

const MAX_TITLE = 256;

/** Only a number or a URL is passed to `gh`, which would take any other text for a branch or an option. */
function checkedSelector(text: string): string {
  const selector = /^#?([1-9]\d{0,8})$/.exec(text)?.[1] ?? PULL_REQUEST_URL.exec(text)?.[1];
  if (selector) return selector;
  throw new UserError(
    "invalid_input",
    "A pull request is named by its number or its URL.",
    "Give one such as 42 or https://github.com/OWNER/REPO/pull/42, or nothing for this branch's.",
  );
}

function linked(journal: Journal, at: number, found: PullRequest) {
  const title = preview(redacted(journal, found.title), MAX_TITLE);
  return {
    type: "pull_request_linked",
    at,
    pullRequest: { ...found, title, url: redacted(journal, found.url) },
  } as const;
}

/** Without a number or URL, links the pull request of the branch in the session's worktree. */
export async function linkPullRequest(workspace: Workspace, name: string | undefined, text?: string): Promise<Changed> {
  const selector = text === undefined ? undefined : checkedSelector(text.trim());
  const id = findSessionId(workspace.repository, name);
  // Asked before the lock is taken, so that no hook waits for the network.
  const found = await viewPullRequest(await workspaceOf(workspace, id), selector);
  return changeSession(workspace, id, (journal, at) => linked(journal, at, found));
}

export async function refreshPullRequest(workspace: Workspace, name: string | undefined): Promise<Changed> {
  const { id, state } = requireSession(workspace.repository, findSessionId(workspace.repository, name));
  const url = state.pullRequest?.url;
  if (url === undefined)
    throw new UserError("not_found", `Session ${id} has no pull request.`, "Link one with `mendcode session pr link`.");
  const found = await viewPullRequest(workspace, checkedSelector(url));
  // If the link was removed or replaced while `gh` ran, leave it so.
  return changeSession(workspace, id, (journal, at) =>
    journal.state.pullRequest?.url === url ? linked(journal, at, found) : undefined,
  );
}

export function unlinkPullRequest(workspace: Workspace, name: string | undefined): Changed {
  return changeSession(workspace, name, ({ state }, at) => state.pullRequest && { type: "pull_request_linked", at });
}
