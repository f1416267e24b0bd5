/** Joins the stored rows of some turns into one chain that Claude Code can resume. */
import type { StoredTurn } from "../shared/adapter";
import { distinctRows } from "../shared/reader/open-row";
import { restoredRows, withoutStrayResults } from "../shared/reader/resuming";
import { joinWithOriginal, originalThrough, withoutThinking } from "./original";
import { reader } from "./reader";
import { isCompaction, preservedBy, type Row } from "./rows";

/** Redaction may have taken a message's only block, and an attachment goes with a file that is no longer stored. */
function isEmpty({ type, message, attachment }: Row): boolean {
  return type === "attachment" ? !attachment : Array.isArray(message?.content) && message.content.length === 0;
}

function rowsOf(turn: StoredTurn): Row[] {
  return restoredRows(reader, turn)
    .filter((row) => !isEmpty(row))
    .map((row) => ({ ...row, timestamp: row.timestamp ?? new Date(turn.at).toISOString() }));
}

/**
 * A compaction lists the earlier rows that the model still gets whole. That list names some rows that we do not store,
 * so it is removed, and the stored rows are moved to just after the summary. Their thinking was not written after
 * that summary, and is left out.
 */
function withPreservedMoved(rows: readonly Row[]): Row[] {
  let result: Row[] = [];
  let preserved = new Set<string>();
  for (const row of rows) {
    if (isCompaction(row)) {
      preserved = new Set(preservedBy(row));
      const compactMetadata = { ...row.compactMetadata, preservedSegment: undefined, preservedMessages: undefined };
      result.push({ ...row, compactMetadata });
    } else if (row.isCompactSummary) {
      // The usage of a moved row counts the context from before the compaction, and would set off another.
      const moved = result
        .filter(({ uuid }) => preserved.has(uuid))
        .flatMap((old) => withoutThinking(old) ?? [])
        .map((old) =>
          old.message?.usage
            ? { ...old, message: { ...old.message, usage: { input_tokens: 0, output_tokens: 0 } } }
            : old,
        );
      result = [...result.filter(({ uuid }) => !preserved.has(uuid)), row, ...moved];
    } else result.push(row);
  }
  return result;
}

/**
 * Each row gets the one before it as its parent, whatever lay between the two in their original log. `readLog` gives
 * the rows of one of Claude Code's own conversations, or none.
 */
export function rebuildRows(turns: readonly StoredTurn[], readLog: (nativeId: string) => Row[]): Row[] {
  const stored = withoutStrayResults(reader, distinctRows(reader, turns.flatMap(rowsOf)));
  const newest = turns.at(-1);
  const last = stored.at(-1);
  if (!newest || !last) return [];
  // The newest turn's log holds the earlier turns as the model last had them.
  const original = originalThrough(readLog(last.sessionId ?? ""), last);
  const joined = joinWithOriginal(withPreservedMoved(stored), withPreservedMoved(original), newest.holdsSecret);
  return joined.map((row, position, rows) => {
    const above = rows[position - 1]?.uuid ?? null;
    return isCompaction(row) ? { ...row, parentUuid: null, logicalParentUuid: above } : { ...row, parentUuid: above };
  });
}
