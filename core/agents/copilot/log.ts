/**
 * Reading the log for hooks. Copilot CLI's own `/rewind` cuts the file short, and does not say what it dropped. So a
 * cursor also holds a hash of the bytes before it, and the ids of the newest prompts.
 */

import { closeSync, openSync, readSync } from "node:fs";
import { lstatIfPresent } from "../../../git/base/disk";
import { shortHash } from "../../../git/base/short-hash";
import type { Conversation } from "../../model/conversation";
import type { LogCursor } from "../../model/state";
import type { LogRange } from "../shared/adapter";
import { fieldsOf } from "../shared/fields";
import { startOfLog } from "../shared/log-lines";
import { type LoggedRow, readLogRows } from "../shared/log-rows";
import { readTurn } from "../shared/reader/live";
import { TAIL_BYTES } from "../shared/recent-rows";
import { wholeLog } from "../shared/sub-agent-logs";
import { readerOf } from "./log-index";
import { reader } from "./reader";
import { opensTurn, promptIdOf, type Row, rowsIn } from "./rows";

/** A rewind over more prompts than these marks only the newest as rewound. */
const REMEMBERED_PROMPTS = 40;
/** A row ends with its id, its time and its parent's id. */
const HASHED_BYTES = 256;

function hashBefore(log: string, offset: number): string {
  const bytes = Buffer.alloc(Math.min(offset, HASHED_BYTES));
  const fd = openSync(log, "r");
  try {
    readSync(fd, bytes, 0, bytes.length, offset - bytes.length);
    return shortHash(bytes.toString("latin1"));
  } finally {
    closeSync(fd);
  }
}

const isRewind = ({ row }: LoggedRow<Row>) => row.type === "session.info" && row.data.infoType === "rewind";

/** Where to go on reading, the prompts up to there, and those that are gone. */
function placeIn(
  log: string,
  cursor: LogCursor | undefined,
): { from: LogCursor; prompts: string[]; dropped: string[] } {
  const start = startOfLog(log);
  if (cursor?.log !== start.log || cursor.offset === 0) return { from: start, prompts: [], dropped: [] };
  const [hash, ...known] = cursor.message?.split(" ") ?? [];
  if (hash === hashBefore(log, cursor.offset)) return { from: cursor, prompts: known, dropped: [] };
  const { rows = [], end = start } = readLogRows(reader.parse, log, start) ?? {};
  const left = new Set(rows.map(({ row }) => promptIdOf(row)));
  return {
    from: { ...start, offset: rows.findLast(isRewind)?.start ?? end.offset },
    prompts: known.filter((id) => left.has(id)),
    dropped: known.filter((id) => !left.has(id)),
  };
}

function promptsIn(read: Conversation | undefined): Row[] {
  return read?.native.flatMap((value) => reader.parse(value) ?? []).filter(opensTurn) ?? [];
}

export function readLog(log: string, range: LogRange): Conversation | undefined {
  if (!lstatIfPresent(log)?.isFile()) return undefined;
  const { from, prompts, dropped } = placeIn(log, range.from);
  const values = () => (wholeLog(log) ?? []).map((value) => ({ value: fieldsOf(value), reread: () => value }));
  const readFrom = (prompt: string | undefined) => readTurn(readerOf(values), log, { ...range, from, prompt });
  let read = readFrom(range.prompt);
  // Hooks get the text that a command such as `/review` stands for, and the log has what was typed.
  if (range.prompt !== undefined && !read?.promptId) {
    const typed = promptsIn(read).at(-1)?.data.content;
    if (typeof typed === "string") read = readFrom(typed);
  }
  if (!read?.cursor) return read;
  const newest = [...new Set([...prompts, ...promptsIn(read).map(promptIdOf)])].slice(-REMEMBERED_PROMPTS);
  const message = [hashBefore(log, read.cursor.offset), ...newest].join(" ");
  return { ...read, dropped, cursor: { ...read.cursor, message } };
}

/** No hook follows Esc, and the one for an API error comes before each retry too. */
export function hasEnded(log: string, cursor: LogCursor | undefined): boolean {
  const isEnd = ({ type, data }: Row) => type === "abort" || type === "session.error" || data.infoType === "rewind";
  const isWork = ({ type, data }: Row) =>
    type === "user.message" || type === "assistant.turn_start" || data.hookType === "userPromptSubmitted";
  const newest = rowsIn(log, cursor, TAIL_BYTES).findLast((row) => !row.agentId && (isEnd(row) || isWork(row)));
  return newest !== undefined && isEnd(newest);
}
