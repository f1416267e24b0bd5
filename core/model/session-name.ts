import { preview } from "../base/text";
import type { SessionState } from "./state";

const TITLE_LENGTH = 40;

/** `"Fix the login" (51c67f1c7873)`, or the id alone for a session that has neither a title nor a prompt. */
export function nameSession(state: Pick<SessionState, "id" | "title" | "firstPrompt">): string {
  // A backtick would pair with that of a command later in the message.
  const title = preview(state.title ?? state.firstPrompt ?? "").replace(/[`\p{Bidi_Control}]/gu, "");
  const start = preview(title, TITLE_LENGTH);
  const shown = start === title ? title : `${start.replace(/(?<=.{20}) \S*$/, "")}…`;
  return shown ? `"${shown}" (${state.id})` : state.id;
}
