/** What a span's tokens were spent on, worked out from what it stores. No cost is stored for it. */
import type { Reader } from "../agents/shared/reader/reader";
import { usageOfSubAgents } from "../model/sub-agents";
import { type Transcript, totalTokens, type Usage, usageBeyond } from "../model/transcript";

/** Tokens of one model. */
export interface Spend {
  model: string | undefined;
  usage: Usage;
  /** False for the sum of requests whose sizes are not known. */
  isOneRequest: boolean;
  /** The part of `usage.cacheWrite` that is kept for an hour. */
  cacheWriteHour?: number;
  /** In dollars, if the agent gave a price. */
  reported?: number;
}

/** The requests that an agent's stored rows tell of, oldest first. */
export function requestsIn(reader: Reader, rows: readonly unknown[]): Spend[] {
  const requests = new Map<unknown, Spend>();
  let model: string | undefined;
  for (const value of rows) {
    const row = reader.parse(value);
    const parts = row === undefined ? [] : reader.partsOf(row);
    model = parts.find((part) => part.kind === "model")?.model ?? model;
    for (const part of parts) {
      if (part.kind !== "usage") continue;
      const { id, usage, cacheWriteHour, cost = 0 } = part;
      // An agent that does not know a model's price reports 0.
      const reported = cost > 0 ? cost : undefined;
      requests.set(id ?? part, { model, usage, isOneRequest: true, cacheWriteHour, reported });
    }
  }
  return [...requests.values()];
}

/**
 * Splits a span's tokens among its sub-agents and its `requests`. What is left over is the main model's: some agents'
 * rows hold no tokens, and some turns have no rows.
 *
 * The first rows may tell of requests that the span did not count: the history from before a session's first turn, or
 * a reply that the previous span had begun. So requests are taken from the end, while the span has tokens left for them.
 */
export function spendsOf(
  { model, usage, subAgents = [] }: Pick<Transcript, "model" | "usage" | "subAgents">,
  requests: readonly Spend[],
): Spend[] {
  const spends: Spend[] = subAgents.map((log) => ({ model: log.model, usage: log.usage, isOneRequest: false }));
  let left = usageBeyond(usage, usageOfSubAgents(subAgents));
  for (const request of requests.toReversed()) {
    if (totalTokens(usageBeyond(request.usage, left)) > 0) break;
    spends.push({ ...request, model: request.model ?? model });
    left = usageBeyond(left, request.usage);
  }
  spends.push({ model, usage: left, isOneRequest: false });
  return spends.filter((spend) => totalTokens(spend.usage) > 0);
}
