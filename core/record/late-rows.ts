import type { AgentAdapter, LogRange } from "../agents/adapter";
import type { Journal } from "../store/journal";
import type { Workspace } from "../workspace";
import { supplementTurn } from "./turns";

/** Adds what a log has gained since the newest turn ended to that turn, and returns the prompts that it drops. */
export function catchUpWithLog(
  workspace: Workspace,
  journal: Journal,
  adapter: AgentAdapter,
  log: string,
  range: Omit<LogRange, "from"> = {},
): string[] {
  const { cursor, nextNumber } = journal.head;
  const late = adapter.readLog?.(log, { from: cursor, ...range });
  const newest = journal.turn(nextNumber - 1);
  // Any other log holds history that is recorded already, or none of this session's.
  if (!late || cursor?.log !== late.cursor?.log) return [];
  if (late.items.length > 0 && newest) supplementTurn(workspace, journal, newest, late);
  return late.dropped ?? [];
}
