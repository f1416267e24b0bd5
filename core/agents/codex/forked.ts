/** A fork's log continues the file of its source, so the earlier turns keep their ids. */
import { type Ancestry, byPromptId } from "../shared/ancestry";
import { fieldsOf, stringOf } from "../shared/fields";
import { historyOf } from "./rollouts";
import { eventOf, parseRow, type Row, turnStartedBy } from "./rows";

/** A compaction, or a prompt that a hook has answered, is a turn without a message of the user's. */
function promptedTurns(rows: readonly Row[]): string[] {
  const prompted = new Set<string>();
  let turn: string | undefined;
  for (const row of rows) {
    turn = turnStartedBy(row) ?? turn;
    if (turn && eventOf(row) === "item_completed" && fieldsOf(row.payload.item).type === "UserMessage")
      prompted.add(turn);
  }
  return [...prompted];
}

export function ancestryOf(history: readonly unknown[], log: string | undefined): Ancestry | undefined {
  const prompts = promptedTurns(history.flatMap((value) => parseRow(value) ?? []));
  if (!log || prompts.length === 0) return undefined;
  const headers = (historyOf(log) ?? []).filter(({ type }) => type === "session_meta").reverse();
  const conversations = headers.flatMap(({ payload }) => stringOf(payload.forked_from_id) ?? []);
  return { conversations, prompts, promptsOf: byPromptId };
}
