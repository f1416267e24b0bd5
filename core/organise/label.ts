import { UserError } from "../base/errors";
import { writeSession } from "../record/open-session";
import { findTurn } from "../store/find-turn";
import type { Workspace } from "../store/workspace";
import { oneLine, redacted } from "./change";

const MAX_LENGTH = 80;

export interface LabelJson {
  session: string;
  turn: number;
  label?: string;
}

/** Names a turn. With no text, removes its name. */
export function labelTurn(
  workspace: Workspace,
  options: { session?: string; turn?: string; text?: string },
): LabelJson {
  const text = oneLine("A label", options.text, MAX_LENGTH);
  if (text && /^\d+$/.test(text))
    throw new UserError("invalid_input", "A bare number already names a turn, so it cannot be a label.", "Add a word.");
  return writeSession(workspace, options.session, (journal, _, writer) => {
    const { number } = findTurn(journal, options.turn);
    const label = text && redacted(journal, text);
    journal.append({ type: "labelled", at: workspace.host.now(), number, label });
    journal.commit(writer);
    return { session: journal.id, turn: number, label };
  });
}
