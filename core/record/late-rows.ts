import { findAdapter } from "../agents/registry";
import type { LogRange, Recorder } from "../agents/shared/adapter";
import { conversationsOf } from "../context/memory";
import type { Journal } from "../store/journal";
import type { LockedWorkspace, Workspace } from "../store/workspace";
import { noteDropped } from "./binding";
import { supplementTurn } from "./turns";

/**
 * Adds the rows that a log has gained since the newest turn ended to that turn. Returns the ids of the prompts that
 * those rows rewind.
 */
export function catchUpWithLog(
  workspace: Workspace,
  journal: Journal,
  adapter: Recorder,
  log: string,
  range: Omit<LogRange, "from"> = {},
): string[] {
  const { cursor, nextNumber } = journal.state;
  const late = adapter.readLog?.(log, { from: cursor, ...range });
  const newest = journal.turn(nextNumber - 1);
  // Any other log holds history that is recorded already, or none of this session's.
  if (!late || cursor?.log !== late.cursor?.log) return [];
  if (late.items.length > 0 && newest) supplementTurn(workspace, journal, newest, late);
  return late.dropped ?? [];
}

/** The same for the session's latest conversation, where no hook says which log that is. */
export function catchUpWithLatestLog(workspace: LockedWorkspace, journal: Journal): void {
  const latest = conversationsOf(workspace.repository, journal.id).at(-1);
  const log = latest?.binding.log;
  const adapter = findAdapter(latest?.agent ?? "");
  if (latest && log && adapter)
    noteDropped(workspace, journal, latest.key, catchUpWithLog(workspace, journal, adapter, log));
}
