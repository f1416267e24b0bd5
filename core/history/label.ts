import { UserError } from "../errors";
import { redactText } from "../secrets/redact";
import type { Workspace } from "../workspace";
import { findTurn } from "./find-turn";
import { writeSession } from "./open-session";

const MAX_LENGTH = 80;

/** Names a turn. With no text, removes its name. */
export function labelTurn(workspace: Workspace, options: { session?: string; turn?: string; text?: string }) {
  const text = options.text?.trim() || undefined;
  if (text && (Array.from(text).length > MAX_LENGTH || /\p{Cc}/u.test(text) || /^\d+$/.test(text))) {
    throw new UserError(
      "invalid_input",
      `A label is one line of up to ${MAX_LENGTH} characters, and not a bare number.`,
      "Shorten or reword it.",
    );
  }
  return writeSession(workspace, options.session, (journal) => {
    const { number } = findTurn(journal, options.turn);
    const label = text && redactText(text, journal.secrets.mask);
    journal.append({ type: "labelled", at: workspace.host.now(), number, label });
    journal.commit();
    return { session: journal.id, turn: number, label };
  });
}
