/**
 * A fork's log begins with a copy of its source's rows, which keep their `uuid`. `--fork-session` names the source in
 * each copied reply, and `/branch` in every row. Right after a compaction no reply is copied, but the summary has the
 * path of the source's log.
 */
import type { Ancestry } from "../shared/ancestry";
import { fieldsOf, stringOf } from "../shared/fields";
import { readLogLines, startOfLog } from "../shared/log-lines";
import { isCompaction, isTyped, parseRow, textOf } from "./rows";

function sourcesOf(value: unknown): string[] {
  const { requestSessionId, forkedFrom, isCompactSummary, message } = fieldsOf(value);
  const summary = isCompactSummary ? textOf(fieldsOf(message).content) : "";
  const logs = summary.match(/[0-9a-f-]{36}(?=\.jsonl)/g) ?? [];
  return [...logs, requestSessionId, fieldsOf(forkedFrom).sessionId].flatMap((id) => stringOf(id) ?? []);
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
