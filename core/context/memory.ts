/**
 * What an agent's own conversation holds, against what is live in the session. A conversation is known by its newest
 * turn, since each turn names the one before it.
 *
 *   1 ── 2 ── 3      the conversation's newest turn is 3: it remembers 2 and 3, which were taken back
 *   └─── 4           the session's is 4, made by another agent: the conversation has missed it
 */
import type { Repository } from "../../git/repository/repository";
import type { TurnRecord } from "../model/state";
import type { Journal } from "../store/journal";
import { agentBinding, type Binding, sessionConversations } from "../store/local";

export interface Memory {
  /** Turns that the model remembers although they are undone, in whole or in part. Oldest first. */
  takenBack: TurnRecord[];
  /** Live turns that it has not been told of. Oldest first. */
  missed: TurnRecord[];
  /** The model was told all this once already, but with a turn that failed before it could answer. */
  isRetold: boolean;
  /** It has been shown markers in place of secrets, and not told what they are. */
  hasMarkers?: boolean;
}

export function memoryOf(journal: Journal, binding: Binding): Memory {
  const newestKnown = journal.turn(binding.last ?? 0);
  const isRetold = binding.before !== undefined && newestKnown?.outcome === "failed";
  const knowledge = isRetold && binding.before ? binding.before : binding;
  const { last = journal.state.last, missed = [], extra = [], part } = knowledge;
  const takenBack: TurnRecord[] = [];
  const unseen: TurnRecord[] = [];
  // A number with no record is a turn that a crash kept from beginning.
  let known = journal.turn(last) ?? (last > 0 ? journal.turn(journal.state.last) : undefined);
  let live = journal.turn(journal.state.last);
  while (known?.number !== live?.number) {
    if (known && known.number > (live?.number ?? 0)) {
      takenBack.unshift(known);
      known = journal.turn(known.previous);
    } else if (live) {
      unseen.unshift(live);
      live = journal.turn(live.previous);
    }
  }
  if (known?.part !== undefined && (known.number !== last || known.part !== part)) takenBack.unshift(known);
  if (isRetold && newestKnown.undone) takenBack.push(newestKnown);
  for (const turn of extra.flatMap((number) => journal.turn(number) ?? []))
    if ((turn.undone || turn.part !== undefined) && !takenBack.includes(turn)) takenBack.push(turn);
  const earlier = missed.flatMap((number) => journal.turn(number) ?? []).filter(({ undone }) => !undone);
  return {
    takenBack: takenBack.filter(({ rewound, number }) => !rewound && !missed.includes(number)),
    missed: [...earlier, ...unseen].filter(
      ({ rewound, number }) => !rewound && !extra.includes(number) && !(isRetold && number === newestKnown.number),
    ),
    isRetold,
    hasMarkers: binding.hasMarkers,
  };
}

export interface KnownConversation {
  agent: string;
  key: string;
  binding: Binding;
}

/** Each agent's latest conversation in a session, the most recent last. */
export function conversationsOf(repository: Repository, session: string): KnownConversation[] {
  return (sessionConversations.read(repository, session)?.latest ?? []).flatMap(({ agent, key }) => {
    const binding = agentBinding.read(repository, key);
    return binding?.session === session ? [{ agent, key, binding }] : [];
  });
}

/** The agents whose conversation still holds a turn that has been taken back. */
export function agentsThatRemember(journal: Journal): string[] {
  const remembers = ({ binding }: KnownConversation) =>
    memoryOf(journal, binding).takenBack.some(({ undone }) => undone);
  return conversationsOf(journal.repository, journal.id)
    .filter(remembers)
    .map(({ agent }) => agent);
}
