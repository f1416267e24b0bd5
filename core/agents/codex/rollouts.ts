/**
 * Codex's log files, which it calls rollouts. A "revert" here is Codex's word for rewinding a thread. After a fork or a
 * revert, the thread goes on in a new file, whose first row says how much of which other file comes before it. A file
 * is known by the last id in its name: `rollout-<time>-<thread>[_<revert>].jsonl`.
 */

import { appendFileSync } from "node:fs";
import { listIfPresent, readIfPresent } from "../../../git/base/disk";
import { basename, dirname, resolve } from "../../../git/platform/paths";
import { countOf, fieldsOf, stringOf } from "../shared/fields";
import { startOfLog } from "../shared/log-lines";
import { readLogRows } from "../shared/log-rows";
import { parseRow, type Row, turnStartedBy } from "./rows";

/** The thread's id, if this file continues the thread after a revert. */
export function revertedThread(log: string): string | undefined {
  return /([0-9a-f-]{36})_[0-9a-f-]{36}\.jsonl$/.exec(basename(log))?.[1];
}

/** The files with `id` in their names, among the `sessions/<year>/<month>/<day>` folders that hold `log`. */
export function filesNamed(log: string, id: string): string[] {
  const sessions = resolve(log, "../../../..");
  const inside = (folder: string) => listIfPresent(folder).map((name) => `${folder}/${name}`);
  const dated = (folder: string) => inside(folder).filter((path) => /\/\d+$/.test(path));
  const folders = [...dated(sessions).flatMap(dated).flatMap(dated), resolve(sessions, "../archived_sessions")];
  return folders.flatMap(inside).filter((file) => basename(file).includes(id));
}

function rowsOf(file: string, end = Number.POSITIVE_INFINITY): Row[] {
  return (readLogRows(parseRow, file, startOfLog(file))?.rows ?? []).flatMap(({ start, row }) =>
    start < end ? [row] : [],
  );
}

/** A thread's rows up to an offset in `log`, with those of the files that it continues. Undefined if one is gone. */
export function historyOf(log: string, end?: number, seen: readonly string[] = []): Row[] | undefined {
  const rows = rowsOf(log, end);
  const base = fieldsOf(rows[0]?.payload.history_base);
  const id = stringOf(base.thread_id);
  if (!id) return rows;
  const file = filesNamed(log, id).find((name) => name.endsWith(`${id}.jsonl`) && !seen.includes(name));
  const earlier = file ? historyOf(file, countOf(base.end_byte_offset), [...seen, log]) : undefined;
  return earlier && [...earlier, ...rows];
}

const OWN_REVERTS = ".undone";

/**
 * Lists, in a file beside the log, the turns that we reverted for an undo. The logs do not say who asked for a revert,
 * so after a redo we would otherwise take ours for the user's and drop those turns again.
 */
export function noteOwnRevert(log: string, thread: string, turns: readonly string[]): void {
  appendFileSync(`${dirname(log)}/mendcode-${thread}${OWN_REVERTS}`, `${turns.join("\n")}\n`, { mode: 0o600 });
}

/** The turns in any file of a thread that the user has reverted. */
export function revertedTurns(log: string, thread: string): string[] {
  const turnsIn = (rows: Row[]) => rows.flatMap((row) => turnStartedBy(row) ?? []);
  const history = historyOf(log);
  if (!history) return [];
  const files = filesNamed(log, thread);
  const notes = files.filter((file) => file.endsWith(OWN_REVERTS));
  const undone = notes.flatMap((file) => readIfPresent(file)?.toString().split("\n") ?? []);
  const known = new Set([...turnsIn(history), ...undone]);
  return files.flatMap((file) => turnsIn(rowsOf(file)).filter((turn) => !known.has(turn)));
}
