import { type Item, lastReplyIn, type SubAgent, type Transcript, totalTokens } from "../model/transcript";

export interface SubAgentNode extends SubAgent {
  /** Its own, in all turns. Absent if its conversation is not recorded. */
  tokens?: number;
  /** What `show TURN --sub-agent NUMBER` takes to open it. */
  shownAt?: { turn: number; number: number };
  /** The sub-agents that it started. */
  children: SubAgentNode[];
}

/** An item about a sub-agent that is already in `started`, such as a notice that it has ended, updates that entry. */
function noteItems(items: readonly Item[], started: Map<string, SubAgentNode>): SubAgentNode[] {
  return items.flatMap(({ kind, status, subAgent }) => {
    if (!subAgent) return [];
    const { call, nativeId = call, resumes, ...news } = subAgent;
    const known = started.get(call) ?? started.get(nativeId);
    if (known) Object.assign(known, news);
    if (known || kind !== "tool") return [];
    const entry = { state: status, ...subAgent, children: [] };
    started.set(call, entry).set(nativeId, entry);
    return [entry];
  });
}

/** Returns the sub-agents that the main agent starts in this turn. `started` has those of all turns, by call and id. */
export function noteSubAgents(
  turn: number,
  { items, subAgents = [] }: Transcript,
  started: Map<string, SubAgentNode>,
): SubAgentNode[] {
  const own = noteItems(items, started);
  for (const [position, log] of subAgents.entries()) {
    const node = started.get(log.call) ?? started.get(log.id);
    if (!node) continue;
    node.tokens = (node.tokens ?? 0) + totalTokens(log.usage);
    node.shownAt ??= { turn, number: position + 1 };
    node.model ??= log.model;
    if (node.state === "completed") node.result ??= lastReplyIn(log.items) || undefined;
    node.children.push(...noteItems(log.items, started));
  }
  return own;
}
