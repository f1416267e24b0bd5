/** A fork's log has a copy of its source's rows, with their ids, and then a note that names the source. */
import { type Ancestry, byPromptId } from "../shared/ancestry";
import { startOfLog } from "../shared/log-lines";
import { opensTurn, parseRow, promptIdOf, rowsIn } from "./rows";

const FORKED_FROM = /^Forked from .*?\b([0-9a-f]{8}-[0-9a-f-]{27})\b/s;

export function ancestryOf(history: readonly unknown[], log: string | undefined): Ancestry | undefined {
  const prompts = history.flatMap((value) => parseRow(value) ?? []).filter(opensTurn);
  if (!log || prompts.length === 0) return undefined;
  const notes = rowsIn(log, startOfLog(log)).filter(({ data }) => data.infoType === "fork");
  const conversations = notes.flatMap(({ data }) => FORKED_FROM.exec(String(data.message))?.[1] ?? []).reverse();
  return { conversations, prompts: prompts.map(promptIdOf), promptsOf: byPromptId };
}
