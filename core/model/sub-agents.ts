/**
 * Sub-agents' conversations. They lie beside a turn's items and never among them, so that nothing which tells a model
 * of a turn, or numbers its calls, can take them for the main agent's.
 */
import {
  addUsage,
  type Item,
  NO_USAGE,
  overlayItems,
  type SubAgent,
  type SubAgentLog,
  totalTokens,
  type Usage,
  usageBeyond,
} from "./transcript";

/** What is known of a sub-agent whose log is to be found. */
export type SubAgentClue = Partial<Pick<SubAgent, "call" | "nativeId" | "agent">>;

/** Reads these sub-agents' logs whole, and those of the sub-agents that they started. A log that is gone is left out. */
export type SubAgentReader = (clues: readonly SubAgentClue[]) => SubAgentLog[];

export function cluesIn(items: readonly Item[]): SubAgent[] {
  return items.flatMap(({ subAgent }) => subAgent ?? []);
}

/** The sub-agents that these items start. A notice that one has ended starts none, nor does a call that resumes one. */
export function startedIn(items: readonly Item[]): SubAgent[] {
  return cluesIn(items.filter(({ tool, subAgent }) => tool && !subAgent?.resumes));
}

export function isLogOf({ call, nativeId }: SubAgent, log: SubAgentLog): boolean {
  return log.call === call || log.id === nativeId;
}

/** How many sub-agents were started, by the main agent in `items` or by one of `logs`, and have no log there. */
export function countUnrecorded(items: readonly Item[], logs: readonly SubAgentLog[]): number {
  // A call that failed, as one that was denied does, may have started nothing.
  const calls = [...items, ...logs.flatMap((log) => log.items)].filter(({ status }) => status !== "failed");
  return startedIn(calls).filter((subAgent) => !logs.some((log) => isLogOf(subAgent, log))).length;
}

export function usageOfSubAgents(logs: readonly Pick<SubAgentLog, "usage">[] = []): Usage {
  return logs.map(({ usage }) => usage).reduce(addUsage, NO_USAGE);
}

/** Joins the parts of each sub-agent's conversation, in the order in which the sub-agents first appear. */
export function joinSubAgents(parts: readonly SubAgentLog[]): SubAgentLog[] {
  const joined = new Map<string, SubAgentLog>();
  for (const part of parts) {
    const earlier = joined.get(part.id);
    joined.set(part.id, {
      ...part,
      ...earlier,
      model: earlier?.model ?? part.model,
      usage: addUsage(earlier?.usage ?? NO_USAGE, part.usage),
      items: overlayItems(earlier?.items ?? [], part.items),
    });
  }
  return [...joined.values()];
}

/** What a session holds of each sub-agent, so that a log can be read again and again and still count once. */
export class SubAgentLedger {
  /** The statuses are by item id. */
  private readonly held = new Map<string, { usage: Usage; statuses: Map<string, string> }>();

  /** `stored` is oldest first. */
  constructor(stored: Iterable<SubAgentLog> = []) {
    for (const part of stored) this.note(part);
  }

  /** Returns what these whole logs have beyond what is held. From then on, that counts as held too. */
  takeNew(logs: readonly SubAgentLog[]): SubAgentLog[] {
    return logs.flatMap((log) => {
      const part = this.newPartOf(log);
      this.note(part);
      return part.items.length > 0 || totalTokens(part.usage) > 0 ? [part] : [];
    });
  }

  private newPartOf(log: SubAgentLog): SubAgentLog {
    const held = this.held.get(log.id);
    if (!held) return log;
    const items = log.items.filter(({ itemId, status }) => {
      const earlier = held.statuses.get(itemId);
      return earlier === undefined || (earlier === "interrupted" && status !== earlier);
    });
    // Codex shows a running script as one call, and later as the calls that the script made.
    const logged = new Set(log.items.map(({ itemId }) => itemId));
    const standIns = [...held.statuses]
      .filter(([itemId, status]) => items.length > 0 && status === "interrupted" && !logged.has(itemId))
      .map(([itemId, status]) => ({ itemId, kind: "tool", text: "", status, withdrawn: true }));
    return { ...log, usage: usageBeyond(log.usage, held.usage), items: [...standIns, ...items] };
  }

  private note({ id, usage, items }: SubAgentLog): void {
    const held = this.held.get(id);
    const statuses = held?.statuses ?? new Map<string, string>();
    for (const { itemId, status, withdrawn } of items) {
      if (withdrawn) statuses.delete(itemId);
      else statuses.set(itemId, status);
    }
    this.held.set(id, { usage: addUsage(held?.usage ?? NO_USAGE, usage), statuses });
  }
}
