/** Keeps what is known about an agent's conversation in step with its session. */

import type { Memory } from "../context/memory";
import { liveTurns } from "../model/state";
import type { Journal } from "../store/journal";
import { agentBinding, type Binding, sessionConversations } from "../store/local";
import type { LockedWorkspace } from "../store/workspace";

/** Call it before the turn's commit: the conversation is about to hold that turn, and all that it was told with it. */
export function notePrompt(
  workspace: LockedWorkspace,
  journal: Journal,
  key: string,
  agent: string,
  binding: Binding,
  memory: Memory,
): void {
  const { last, missed, extra, part } = memory.isRetold && binding.before ? binding.before : binding;
  const wasTold = memory.takenBack.length + memory.missed.length > 0;
  agentBinding.write(workspace, key, {
    ...binding,
    last: journal.state.nextNumber,
    part: undefined,
    missed: undefined,
    extra: undefined,
    hasMarkers: undefined,
    before: wasTold ? { last, missed, extra, part } : undefined,
    isStale: binding.isStale || memory.takenBack.some(({ undone }) => undone) || undefined,
  });
  noteLatestConversation(workspace, journal.id, agent, key);
}

/**
 * The same for a prompt that the model had before we heard of it, along with a digest of the turns in `toldOf`. What it
 * has missed waits for the next prompt.
 */
export function noteUnbriefedPrompt(
  workspace: LockedWorkspace,
  { state }: Journal,
  key: string,
  toldOf: readonly number[] = [],
): void {
  const binding = agentBinding.read(workspace.repository, key);
  if (!binding) return;
  const isUpToDate = binding.last === state.last;
  const extra = [...(binding.extra ?? []), ...toldOf, ...(isUpToDate ? [] : [state.nextNumber])];
  agentBinding.write(workspace, key, {
    ...binding,
    last: isUpToDate ? state.nextNumber : binding.last,
    extra: extra.length > 0 ? extra : undefined,
  });
}

/** Makes this the agent's latest conversation in the session. */
export function noteLatestConversation(workspace: LockedWorkspace, session: string, agent: string, key: string): void {
  const known = sessionConversations.read(workspace.repository, session)?.latest ?? [];
  const otherAgents = known.filter((conversation) => conversation.agent !== agent);
  sessionConversations.write(workspace, session, { latest: [...otherAgents, { agent, key }] });
}

/**
 * The agent has dropped these prompts from its conversation. Those whose turns are live were rewound by the user, in
 * the agent: their files and commits stay, and a resume leaves them out.
 */
export function noteDropped(
  workspace: LockedWorkspace,
  journal: Journal,
  key: string,
  dropped: readonly string[],
): void {
  const binding = agentBinding.read(workspace.repository, key);
  if (!binding || dropped.length === 0) return;
  const remembered = [...liveTurns(journal, journal.turn(binding.last ?? 0)?.number ?? journal.state.last)];
  const gone = remembered.filter(({ promptId }) => promptId !== undefined && dropped.includes(promptId));
  const numbers = gone.filter(({ undone, rewound }) => !undone && !rewound).map(({ number }) => number);
  if (numbers.length > 0) journal.append({ type: "rewound", at: workspace.host.now(), numbers });
  const oldest = gone.at(-1);
  if (!oldest || !remembered[0]?.undone) return;
  const last = remembered.find(({ undone, number }) => !undone || number < oldest.number)?.number ?? 0;
  // The digest of other agents' turns went with the prompt that carried it.
  const missed = [...(binding.missed ?? [])];
  for (const { agent, number } of liveTurns(journal, last)) {
    if (agent === oldest.agent) break;
    missed.unshift(number);
  }
  agentBinding.write(workspace, key, {
    ...binding,
    last,
    missed: [...new Set(missed)].sort((a, b) => a - b),
    before: undefined,
  });
}
