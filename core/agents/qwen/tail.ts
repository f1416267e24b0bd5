/**
 * What the newest rows of the log say of where a conversation stands. Qwen Code syncs each row to disk in turn, and
 * does not wait for that. On a busy machine the log is seconds behind its hooks, and may end at any row.
 */

import { lstatIfPresent } from "../../../git/base/disk";
import type { Conversation } from "../../model/conversation";
import type { LogCursor } from "../../model/state";
import { readLogRows } from "../shared/log-rows";
import { endingOf } from "../shared/reader/conversation";
import { awaitLog, TAIL_BYTES } from "../shared/recent-rows";
import { reader } from "./reader";
import { eventOf, parseRow, promptOfEvent, type Row } from "./rows";

export function rowsOf(log: string, from: LogCursor | undefined, tail?: number): Row[] {
  return readLogRows(parseRow, log, from, tail)?.rows.map(({ row }) => row) ?? [];
}

export function newestRows(log: string | undefined): Row[] {
  return log ? rowsOf(log, undefined, TAIL_BYTES) : [];
}

/** An `api_response` is logged before its reply, which may yet prove to make calls. */
export function endingIn(rows: readonly Row[]): Pick<Conversation, "outcome" | "error"> {
  const ending = endingOf(rows.flatMap((row) => reader.partsOf(row)));
  return ending.outcome === "completed" && finalReplyIn(rows) === undefined ? {} : ending;
}

/** Whether the newest request was for the prompt that hooks give this id. */
export function isAboutPrompt(rows: readonly Row[], promptId: unknown): boolean {
  const newest = rows.map((row) => promptOfEvent(eventOf(row))).findLast(Boolean);
  return newest !== undefined && newest === promptId;
}

/** The last text of the newest message, if that is a reply which makes no call. */
export function finalReplyIn(rows: readonly Row[]): string | undefined {
  const newest = rows.findLast(({ message }) => message);
  const blocks = newest?.message?.parts ?? [];
  if (newest?.type !== "assistant" || blocks.some(({ functionCall }) => functionCall)) return undefined;
  return blocks.findLast(({ thought }) => !thought)?.text ?? "";
}

/** The newest rows, once they are as wanted or the time is up. */
export function awaitRows(log: string | undefined, limitMs: number, areWanted: (rows: Row[]) => boolean): Row[] {
  if (log && lstatIfPresent(log)) awaitLog(log, limitMs, () => areWanted(newestRows(log)));
  return newestRows(log);
}
