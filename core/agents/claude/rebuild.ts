/** Joins the stored rows of some turns into one chain that Claude Code can resume. */
import * as z from "zod/mini";
import type { StoredTurn } from "../shared/adapter";
import { COMPACTED_FILE, restoredContext } from "./context-rows";
import { joinWithOriginal, originalThrough, withoutThinking } from "./original";
import { type Block, blocksOf, isCompaction, parseRow, preservedBy, type Row } from "./rows";

const Detached = z.object({ type: z.literal("attachment"), media_type: z.string(), name: z.string() });

function attach(block: Block, turn: StoredTurn): Block {
  if (Array.isArray(block.content))
    return { ...block, content: blocksOf(block.content).map((inner) => attach(inner, turn)) };
  const source = Detached.safeParse(block.source).data;
  if (!source) return block;
  const data = turn.attachment(source.name)?.toString("base64");
  return data
    ? { ...block, source: { type: "base64", media_type: source.media_type, data } }
    : { type: "text", text: "[An attachment that is no longer stored]" };
}

function comesOfCompaction(row: Row): boolean {
  return isCompaction(row) || Boolean(row.isCompactSummary) || row.attachment?.type === COMPACTED_FILE;
}

function rowsOf(turn: StoredTurn): Row[] {
  const whole = (content: unknown) => blocksOf(content).map((block) => attach(block, turn));
  return turn.rows.flatMap((value) => {
    const row = parseRow(value);
    if (!row || (!turn.keepsCompaction && comesOfCompaction(row))) return [];
    const { message, attachment } = row;
    if (message && Array.isArray(message.content)) message.content = whole(message.content);
    if (attachment && Array.isArray(attachment.prompt)) attachment.prompt = whole(attachment.prompt);
    row.attachment = attachment && restoredContext(attachment, turn.attachment);
    if (attachment && !row.attachment) return [];
    row.timestamp ??= new Date(turn.at).toISOString();
    return turn.keepsReasoning ? row : (withoutThinking(row) ?? []);
  });
}

/** The model's API refuses a message with no content, and a result whose call it has not seen. */
function sendable(rows: readonly Row[]): Row[] {
  const calls = new Set<unknown>();
  return rows.flatMap((row) => {
    if (!row.message || !Array.isArray(row.message.content)) return [row];
    for (const { type, id } of row.message.content) if (type === "tool_use") calls.add(id);
    const content = row.message.content.filter((block) => block.type !== "tool_result" || calls.has(block.tool_use_id));
    return content.length > 0 ? [{ ...row, message: { ...row.message, content } }] : [];
  });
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
  const unique = new Map(turns.flatMap(rowsOf).map((row) => [row.uuid, row]));
  const stored = sendable([...unique.values()]);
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
