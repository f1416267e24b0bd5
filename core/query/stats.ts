import { type FilePatch, patchesOf } from "../../git/diff/patch";
import { readFrom } from "../../git/diff/renames";
import { type Change, touchesContent } from "../../git/snapshot/compare";
import { type Totals, totalsOf } from "../changes/diff";
import type { ChangeJson } from "../changes/json";
import { changesJson } from "../changes/json";
import { turnChangeSet } from "../changes/turn-changes";
import { countUnrecorded, joinSubAgents, usageOfSubAgents } from "../model/sub-agents";
import type { Item, SubAgentLog, Usage } from "../model/transcript";
import { tokensIn, totalTokens } from "../model/transcript";
import { effortOf, ownTurns } from "../store/family";
import { allTurns } from "../store/find-turn";
import type { Journal } from "../store/journal";
import { readTranscript } from "../store/turn-commit";

export interface StatsJson {
  session: string;
  turns: { live: number; undone: number; inherited: number };
  /** Tokens, time and tools count the session's own turns, undone ones included, and no inherited ones. */
  tokens: number;
  usage: Usage;
  /** The part of all input that was read from the cache, from 0 to 1. */
  cacheShare: number;
  activeMs: number;
  toolCalls: number;
  /** Most used first. */
  tools: { name: string; calls: number; failed: number }[];
  /** Absent if there were none. The totals above include the recorded ones, and lack the `unrecorded`. */
  subAgents?: { recorded: number; unrecorded: number; tokens: number; toolCalls: number };
  diff: Totals;
  changes: ChangeJson[];
}

/** Each path that the session's own live turns changed, from before the first of those changes to after the last. */
function netPatches(journal: Journal): FilePatch[] {
  const { repository } = journal;
  const net = new Map<string, Change>();
  for (const turn of ownTurns(journal)) {
    for (const change of turnChangeSet(repository, turn, { direction: "forward", keepUnknown: true }).changes)
      net.set(change.path, { ...change, from: (net.get(change.path) ?? change).from });
  }
  const changes = [...net.values()].filter(touchesContent).sort((a, b) => (a.path < b.path ? -1 : 1));
  return [...patchesOf(changes, readFrom(repository.objects))];
}

function subAgentStats(mainItems: readonly Item[], logs: readonly SubAgentLog[]): StatsJson["subAgents"] {
  const unrecorded = countUnrecorded(mainItems, logs);
  if (logs.length + unrecorded === 0) return undefined;
  return {
    recorded: logs.length,
    unrecorded,
    tokens: totalTokens(usageOfSubAgents(logs)),
    toolCalls: logs.flatMap((log) => log.items).filter(({ kind }) => kind === "tool").length,
  };
}

export function queryStats(journal: Journal): StatsJson {
  const { id, state, repository } = journal;
  const turns = allTurns(journal);
  const own = turns.filter(({ number }) => number > (state.parent?.atTurn ?? 0));
  const tools = new Map<string, StatsJson["tools"][number]>();
  const countCalls = (items: readonly Item[]) => {
    for (const { kind, tool: { name = "tool" } = {}, status } of items) {
      if (kind !== "tool") continue;
      const { calls = 0, failed = 0 } = tools.get(name) ?? {};
      tools.set(name, { name, calls: calls + 1, failed: failed + Number(status === "failed") });
    }
  };
  const delegating: Item[] = [];
  const parts: SubAgentLog[] = [];
  for (const turn of own) {
    const { items, subAgents = [] } = readTranscript(repository.objects, turn);
    countCalls(items);
    delegating.push(...items.filter(({ subAgent }) => subAgent));
    parts.push(...subAgents);
  }
  const logs = joinSubAgents(parts);
  for (const { items } of logs) countCalls(items);
  const { cacheRead } = state.usage;
  const undone = turns.filter((turn) => turn.undone).length;
  const patches = netPatches(journal);
  return {
    session: id,
    turns: { live: state.liveTurns, undone, inherited: turns.length - own.length },
    ...effortOf(journal, turns),
    usage: state.usage,
    cacheShare: cacheRead && cacheRead / tokensIn(state.usage),
    toolCalls: tools.values().reduce((sum, { calls }) => sum + calls, 0),
    tools: [...tools.values()].sort((a, b) => b.calls - a.calls || a.name.localeCompare(b.name)),
    subAgents: subAgentStats(delegating, logs),
    diff: totalsOf(patches),
    changes: changesJson(patches),
  };
}
