/** What the agents that give each sub-agent a log of its own have in common. */
import type { Conversation } from "../../model/conversation";
import { cluesIn, type SubAgentClue, type SubAgentReader } from "../../model/sub-agents";
import type { SubAgentLog } from "../../model/transcript";
import { readLogLines, startOfLog } from "./log-lines";

/** Where a sub-agent's conversation is. */
export interface FoundSubAgent extends Pick<SubAgentLog, "id" | "call" | "agent"> {
  /** Undefined if its log is gone. */
  read(): Conversation | undefined;
}

export type Finder = (clue: SubAgentClue) => FoundSubAgent | undefined;

/** Whether an id from a log can stand in a file's name without leading to another folder. */
export function isPlainId(id: string | undefined): id is string {
  return id !== undefined && /^[\w-]{1,128}$/.test(id);
}

/** A file beside an agent's log that the system refuses to read must not cost the turn itself. */
export function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof Error && "errno" in error) return undefined;
    throw error;
  }
}

export function wholeLog(file: string): unknown[] | undefined {
  return readLogLines(file, startOfLog(file))?.lines.map(({ value }) => value);
}

/** Each log comes once, and before those of the sub-agents that it started. */
export function collectSubAgents(clues: readonly SubAgentClue[], find: Finder): SubAgentLog[] {
  const logs = new Map<string, SubAgentLog>();
  const waiting = clues.map((clue): { clue: SubAgentClue; parent?: string } => ({ clue }));
  for (const { clue, parent } of waiting) {
    const found = unlessUnreadable(() => find(clue));
    const conversation = found && !logs.has(found.id) ? unlessUnreadable(found.read) : undefined;
    if (!found || !conversation) continue;
    const { id, call, agent } = found;
    const { model, usage, items } = conversation;
    // A sub-agent's images are not kept.
    logs.set(id, { id, call, parent, agent, model, usage, items: items.map(({ attachments, ...item }) => item) });
    for (const inner of cluesIn(items)) waiting.push({ clue: inner, parent: id });
  }
  return [...logs.values()];
}

/** `log` is the main conversation's, which has no path if it was imported from a pipe or an address. */
export function readerOfFiles(log: string | undefined, finderFor: (log: string) => Finder): SubAgentReader {
  return (clues) => (log === undefined ? [] : collectSubAgents(clues, finderFor(log)));
}
