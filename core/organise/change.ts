import { UserError } from "../base/errors";
import type { Event } from "../model/events";
import type { SessionState } from "../model/state";
import { writeSession } from "../record/open-session";
import { redactText } from "../secrets/redact";
import type { Journal } from "../store/journal";
import type { Workspace } from "../store/workspace";

export interface Changed {
  state: SessionState;
  /** False if the session was already as asked. */
  isChanged: boolean;
}

/** Records the event that `decide` gives, if any, on the session as it stands once the lock is held. */
export function changeSession(
  workspace: Workspace,
  name: string | undefined,
  decide: (journal: Journal, at: number) => Event | undefined,
): Changed {
  return writeSession(workspace, name, (journal, _, writer) => {
    const event = decide(journal, workspace.host.now());
    if (event) journal.append(event);
    journal.commit(writer);
    return { state: journal.state, isChanged: event !== undefined };
  });
}

export function redacted(journal: Journal, text: string): string {
  return redactText(text.toWellFormed(), journal.secrets.mask);
}

/**
 * The trimmed text, or undefined if it is blank. `what`, such as "A title", begins the error for a text that is too
 * long.
 */
export function oneLine(what: string, text: string | undefined, maxLength: number): string | undefined {
  const line = text?.trim();
  if (line && (Array.from(line).length > maxLength || /[\p{Cc}\u2028\u2029]/u.test(line)))
    throw new UserError("invalid_input", `${what} is one line of up to ${maxLength} characters.`, "Shorten it.");
  return line || undefined;
}
