/**
 * A fork's log begins with a copy of its source's rows, which keep their `uuid`. `--fork-session` names the source in
 * each copied reply, and `/branch` in every row.
 */
import type { Ancestry } from "../shared/ancestry";
import { fieldsOf, stringOf } from "../shared/fields";
import { readLogLines, startOfLog } from "../shared/log-lines";
import { isCompaction, isTyped, parseRow } from "./rows";

function sourcesOf(value: unknown): string[] {
  const { requestSessionId, forkedFrom } = fieldsOf(value);
  return [requestSessionId, fieldsOf(forkedFrom).sessionId].flatMap((id) => stringOf(id) ?? []);
}

export function ancestryOf(history: readonly unknown[], log: string | undefined): Ancestry | undefined {
  const rows = history.flatMap((value) => parseRow(value) ?? []);
  // A compaction stands for the prompts before it, and is recorded with the last of them.
  const prompts = rows.filter((row) => isTyped(row) || isCompaction(row)).map(({ uuid }) => uuid);
  if (!log || prompts.length === 0) return undefined;
  const lines = readLogLines(log, startOfLog(log))?.lines ?? [];
  return {
    conversations: lines.flatMap(({ value }) => sourcesOf(value)).reverse(),
    prompts,
    promptsOf: (turn) => turn.items().map(({ itemId }) => itemId),
  };
}
