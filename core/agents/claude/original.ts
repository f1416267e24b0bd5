/**
 * The API accepts a thinking block only after the very prompts, tools and messages that it was written after. History
 * lacks Claude Code's set-up, so thinking can be sent again only as far as the original log has that set-up, and shows
 * that nothing else has changed.
 *
 *   log       prompt  set-up  thinking  reply  prompt   set-up  thinking  reply
 *   stored    prompt          thinking  reply  prompt*          thinking  reply      * redacted or edited
 *   rebuilt   prompt  set-up  thinking  reply  prompt*                    reply
 */
import { isCredentialFile } from "../../secrets/credential-files";
import { fieldsOf } from "../shared/fields";
import { readLogLines, startOfLog } from "../shared/log-lines";
import { holdsBriefing, isContext, quotedFileOf } from "./context-rows";
import { isCompaction, parseRow, type Row } from "./rows";

/** The rows of a log, with the fields that history lacks, such as the wording that an attachment was sent in. */
export function readOriginal(log: string): Row[] {
  return (readLogLines(log, startOfLog(log))?.lines ?? []).flatMap(({ value }) => {
    const row = parseRow(value);
    // `toolUseResult` is not redacted, and the model never sees it.
    return row ? [{ ...fieldsOf(value), ...row, toolUseResult: undefined }] : [];
  });
}

/** Undefined if nothing else is left of the row. */
export function withoutThinking(row: Row): Row | undefined {
  if (!row.message || !Array.isArray(row.message.content)) return row;
  const content = row.message.content.filter(({ type }) => type !== "thinking" && type !== "redacted_thinking");
  return content.length > 0 ? { ...row, message: { ...row.message, content } } : undefined;
}

function isMessage(row: Row): boolean {
  return row.message !== undefined || row.attachment?.type === "queued_command" || isCompaction(row);
}

/** The original's rows up to `last`, and the set-up that is logged after a reply. */
export function originalThrough(original: readonly Row[], last: Row): Row[] {
  const at = original.findLastIndex(({ uuid }) => uuid === last.uuid);
  const end = original.findIndex((row, position) => position > at && isMessage(row));
  const trailing = original.slice(at + 1, end < 0 ? undefined : end).filter(({ attachment }) => attachment);
  return [...original.slice(0, at + 1), ...trailing];
}

/** Whether a row that history lacks may be copied into the new log. */
function mayCopy(row: Row, holdsSecret: (value: unknown) => boolean): boolean {
  if (isMessage(row) || holdsBriefing(row)) return false;
  if (!isContext(row.attachment)) return true;
  return !isCredentialFile(quotedFileOf(row)?.replace(/^\//, "") ?? "") && !holdsSecret(row.attachment);
}

function saysTheSame(a: Row, b: Row): boolean {
  return Bun.deepEquals([a.uuid, a.message?.content, a.attachment], [b.uuid, b.message?.content, b.attachment]);
}

/** The original's rows for as long as the stored ones agree with them, and then the stored ones without thinking. */
export function joinWithOriginal(
  stored: readonly Row[],
  original: readonly Row[],
  holdsSecret: (value: unknown) => boolean,
): Row[] {
  const storedIds = new Set(stored.map(({ uuid }) => uuid));
  const originalIds = new Set(original.map(({ uuid }) => uuid));
  // The original may itself be a rebuilt log, whose later thinking was written without the earlier.
  const wanted = stored.flatMap((row) => (originalIds.has(row.uuid) ? row : (withoutThinking(row) ?? [])));
  // The model gets nothing from before the last compaction, so a change there does not count.
  const start = Math.max(0, wanted.findLastIndex(isCompaction));
  const originalStart = start > 0 ? original.findLastIndex(({ uuid }) => uuid === wanted[start]?.uuid) : 0;
  const copied: Row[] = [];
  let next = start;
  for (const row of originalStart < 0 ? [] : original.slice(originalStart)) {
    const awaited = wanted[next];
    if (awaited && saysTheSame(row, awaited)) next++;
    else if (storedIds.has(row.uuid) || !mayCopy(row, holdsSecret)) break;
    copied.push(row);
  }
  const unsigned = (rows: Row[]) => rows.flatMap((row) => withoutThinking(row) ?? []);
  return [...unsigned(wanted.slice(0, start)), ...copied, ...unsigned(wanted.slice(next))];
}
