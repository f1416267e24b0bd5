/**
 * The ancestors of a prompt. A log is a tree, linked by `parentUuid`, in which a parent is written before its children.
 * One pass over the earlier rows, newest first, therefore meets every ancestor.
 *
 *   1 ── 2 ── 3      Claude Code's own rewind writes nothing: prompt 4 just has its parent in turn 1
 *   └─── 4
 */
import { blocksOf, isCompaction, isTyped, preservedBy, type Row } from "./rows";

/** The ids of the prompts that the user rewound before typing `start`: 3 and 2, in the drawing above. */
export function droppedBefore(start: Row, earlier: Iterable<Row>): string[] {
  const dropped: string[] = [];
  let parent = start.parentUuid;
  for (const row of earlier) {
    if (row.uuid === parent) {
      if (row.type === "assistant" || isCompaction(row) || isTyped(row)) return dropped;
      parent = row.parentUuid;
    } else if (row.promptId && isTyped(row)) dropped.push(row.turnPromptId ?? row.promptId);
  }
  // If an ancestor is missing from the log, we cannot tell what the model still has.
  return parent === null ? dropped : [];
}

/** The rows that the model had before `start`, oldest first: back to the beginning, or to the last compaction. */
export function historyBefore(start: Row, earlier: Iterable<Row>): Row[] {
  const passed: Row[] = [];
  const ancestors = new Set<string>();
  let parent = start.parentUuid;
  let preserved: Set<string> | undefined;
  for (const row of parent ? earlier : []) {
    passed.push(row);
    if (preserved) {
      if (preserved.delete(row.uuid)) ancestors.add(row.uuid);
    } else if (isCompaction(row) && parent && [row.uuid, ...preservedBy(row)].includes(parent)) {
      // The row after a compaction has the summary as its parent, or the last of the rows that the compaction
      // preserves.
      preserved = new Set(preservedBy(row));
      ancestors.add(row.uuid);
    } else if (row.uuid === parent) {
      ancestors.add(row.uuid);
      parent = row.parentUuid;
    }
    if (preserved ? preserved.size === 0 : !parent) break;
  }
  return withSiblings(passed.reverse(), ancestors);
}

/**
 * Adds the rows that the model had although they are no ancestors: parallel calls, their results, and sometimes a
 * compaction's summary.
 */
function withSiblings(rows: readonly Row[], ancestors: ReadonlySet<string>): Row[] {
  const replies = new Set(rows.flatMap(({ uuid, message }) => (ancestors.has(uuid) && message?.id) || []));
  const calls = new Set<unknown>();
  return rows.filter(({ uuid, parentUuid, message, isCompactSummary }) => {
    const blocks = blocksOf(message?.content);
    const belongs =
      ancestors.has(uuid) ||
      (isCompactSummary && ancestors.has(parentUuid ?? "")) ||
      replies.has(message?.id ?? "") ||
      blocks.some(({ tool_use_id }) => tool_use_id && calls.has(tool_use_id));
    if (belongs) for (const { id } of blocks) calls.add(id);
    return belongs;
  });
}
