/** Adds what sub-agents have done since their logs were last read to the span that is being written. */
import { type Conversation, withSubAgents } from "../model/conversation";
import type { TurnRecord } from "../model/state";
import { cluesIn, isLogOf, type SubAgentClue, SubAgentLedger, startedIn } from "../model/sub-agents";
import type { Item, SubAgentLog } from "../model/transcript";
import type { Journal } from "../store/journal";
import { transcriptIfAnySubAgent } from "../store/turn-commit";

/** What the session holds of these sub-agents, oldest first. It looks back no further than to their start. */
function storedParts(journal: Journal, logs: readonly SubAgentLog[], newItems: readonly Item[]): SubAgentLog[] {
  let unplaced = logs.filter(({ parent }) => !parent);
  const place = (items: readonly Item[]) => {
    const started = startedIn(items);
    unplaced = unplaced.filter((log) => !started.some((subAgent) => isLogOf(subAgent, log)));
  };
  const parts: SubAgentLog[] = [];
  place(newItems);
  for (let number = journal.state.nextNumber - 1; number > 0 && unplaced.length > 0; number--) {
    const turn = journal.turn(number);
    const transcript = turn && transcriptIfAnySubAgent(journal.repository.objects, turn);
    parts.unshift(...(transcript?.subAgents ?? []));
    place(transcript?.items ?? []);
  }
  return parts;
}

/** A sub-agent that is killed is never mentioned again, so a turn that goes on looks at all that it has heard of. */
function cluesOfTurn(journal: Journal, turn: TurnRecord | undefined): SubAgentClue[] {
  const transcript = turn && transcriptIfAnySubAgent(journal.repository.objects, turn);
  const recorded = (transcript?.subAgents ?? []).filter(({ parent }) => !parent);
  return [...cluesIn(transcript?.items ?? []), ...recorded.map(({ id, call }) => ({ nativeId: id, call }))];
}

function wholeLogs(
  journal: Journal,
  { items, readSubAgents }: Conversation,
  extended: TurnRecord | undefined,
  working: readonly string[],
): SubAgentLog[] {
  if (!readSubAgents) return [];
  const clues = [...cluesOfTurn(journal, extended), ...cluesIn(items), ...working.map((nativeId) => ({ nativeId }))];
  return clues.length > 0 ? readSubAgents(clues) : [];
}

/** `extended` is the turn that the conversation is a late part of. `working` are the agent's ids of sub-agents. */
export function withSubAgentsWork(
  journal: Journal,
  conversation: Conversation,
  extended: TurnRecord | undefined,
  working: readonly string[] = [],
): Conversation {
  const logs = conversation.wholeSubAgents ?? wholeLogs(journal, conversation, extended, working);
  const ledger = new SubAgentLedger(storedParts(journal, logs, conversation.items));
  return withSubAgents(conversation, ledger.takeNew(logs));
}
