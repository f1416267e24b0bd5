/**
 * What lies above a prompt. A log is a tree in which a parent comes before its children, so one pass over the earlier
 * rows, newest first, follows a prompt's line.
 *
 *   1 ── 2 ── 3      Claude Code's own rewind writes nothing: prompt 4 just hangs from turn 1
 *   └─── 4
 */
import { blocksOf, isCompaction, preservedBy, type Row, typedPrompt } from "./rows";

/** The ids of the prompts that were passed over when `start` was hung from an older row. */
export function droppedBefore(start: Row, earlier: Iterable<Row>): string[] {
  const dropped: string[] = [];
  let parent = start.parentUuid;
  for (const row of earlier) {
    if (row.uuid === parent) {
      if (row.type === "assistant" || isCompaction(row) || typedPrompt(row)) return dropped;
      parent = row.parentUuid;
    } else if (row.promptId && typedPrompt(row)) dropped.push(row.turnPromptId ?? row.promptId);
  }
  // A line that breaks off says nothing about what the model still has.
  return parent === null ? dropped : [];
}

/** The rows that the model had before `start`, oldest first: back to the beginning, or to the last compaction. */
export function historyBefore(start: Row, earlier: Iterable<Row>): Row[] {
  const passed: Row[] = [];
  const line = new Set<string>();
  let parent = start.parentUuid;
  let preserved: Set<string> | undefined;
  for (const row of parent ? earlier : []) {
    passed.push(row);
    if (preserved) {
      if (preserved.delete(row.uuid)) line.add(row.uuid);
    } else if (isCompaction(row) && parent && [row.uuid, ...preservedBy(row)].includes(parent)) {
      // What follows a compaction hangs from its summary, or from the last of the rows that it spares.
      preserved = new Set(preservedBy(row));
      line.add(row.uuid);
    } else if (row.uuid === parent) {
      line.add(row.uuid);
      parent = row.parentUuid;
    }
    if (preserved ? preserved.size === 0 : !parent) break;
  }
  return withSiblings(passed.reverse(), line);
}

/** Parallel calls and their results hang beside the line, and so may a compaction's summary. */
function withSiblings(rows: readonly Row[], line: ReadonlySet<string>): Row[] {
  const replies = new Set(rows.flatMap(({ uuid, message }) => (line.has(uuid) && message?.id) || []));
  const calls = new Set<unknown>();
  return rows.filter(({ uuid, parentUuid, message, isCompactSummary }) => {
    const blocks = blocksOf(message?.content);
    const belongs =
      line.has(uuid) ||
      (isCompactSummary && line.has(parentUuid ?? "")) ||
      replies.has(message?.id ?? "") ||
      blocks.some(({ tool_use_id }) => tool_use_id && calls.has(tool_use_id));
    if (belongs) for (const { id } of blocks) calls.add(id);
    return belongs;
  });
}
