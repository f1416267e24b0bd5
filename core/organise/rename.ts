import { PREVIEW_LENGTH } from "../base/text";
import type { Workspace } from "../store/workspace";
import { type Changed, changeSession, oneLine, redacted } from "./change";

export function checkedTitle(text: string | undefined): string | undefined {
  return oneLine("A title", text, PREVIEW_LENGTH);
}

/** With no text, the first prompt stands in for the title again. */
export function renameSession(workspace: Workspace, name: string | undefined, text: string | undefined): Changed {
  const title = checkedTitle(text);
  // Recorded even if the title stays the same, so that it wins over an automatic one that is on its way.
  return changeSession(workspace, name, (journal, at) => ({
    type: "renamed",
    at,
    title: title && redacted(journal, title),
  }));
}
