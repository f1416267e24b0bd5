import { PREVIEW_LENGTH } from "../base/text";
import type { Workspace } from "../store/workspace";
import { type Changed, changeSession, oneLine, redacted } from "./change";

export function checkedTitle(text: string | undefined): string | undefined {
  return oneLine("A title", text, PREVIEW_LENGTH);
}

/** With no text, the first prompt stands in for the title again. */
export function renameSession(workspace: Workspace, name: string | undefined, text: string | undefined): Changed {
  const title = checkedTitle(text);
  // Recorded even if the title is the same, so that a title that a model is still writing does not replace it.
  return changeSession(workspace, name, (journal, at) => ({
    type: "renamed",
    at,
    title: title && redacted(journal, title),
  }));
}
