/** Reads a turn from the log, and what the log shows of Qwen Code's own rewind and fork. */
import type { Conversation } from "../../model/conversation";
import type { LogRange } from "../shared/adapter";
import { type Ancestry, byPromptId } from "../shared/ancestry";
import { fieldsOf, stringOf } from "../shared/fields";
import { startOfLog } from "../shared/log-lines";
import { readTurn } from "../shared/reader/live";
import { parseAll } from "../shared/reader/open-row";
import { reader } from "./reader";
import { isPrompt, type Row } from "./rows";
import { endingIn, rowsOf } from "./tail";

/** A row of the subtype `rewind` has the last row that stays as its parent. Those between the two are dropped. */
function rewoundIn(rows: readonly Row[]): string[] {
  const positions = new Map(rows.map(({ uuid }, position) => [uuid, position]));
  return rows.flatMap(({ subtype, parentUuid }, position) => {
    const kept = parentUuid ? positions.get(parentUuid) : -1;
    if (subtype !== "rewind" || kept === undefined) return [];
    const between = rows.slice(kept + 1, position);
    return between.filter(isPrompt).map(({ uuid }) => uuid);
  });
}

export function readLog(log: string, range: LogRange): Conversation | undefined {
  const conversation = readTurn(reader, log, range);
  if (!conversation) return undefined;
  const rows = rowsOf(log, range.from);
  const hasRewound = rows.some(({ subtype }) => subtype === "rewind");
  const dropped = hasRewound ? rewoundIn(rowsOf(log, startOfLog(log))) : undefined;
  return { ...conversation, outcome: endingIn(rows).outcome, dropped };
}

/** `/branch` and `--fork-session` copy the rows with their `uuid`, and name the source in each. */
export function ancestryOf(history: readonly unknown[], log: string | undefined): Ancestry | undefined {
  const prompts = parseAll(reader, history).flatMap((row) => (isPrompt(row) ? [row.uuid] : []));
  if (!log || prompts.length === 0) return undefined;
  const sources = rowsOf(log, startOfLog(log)).flatMap((row) => stringOf(fieldsOf(row.forkedFrom).sessionId) ?? []);
  return { conversations: [...new Set(sources)], prompts, promptsOf: byPromptId };
}
