/** Finds the recorded turn at which an agent has forked a conversation. It goes by ids alone. */
import type { Repository } from "../../git/repository/repository";
import type { Ancestry } from "../agents/shared/ancestry";
import { liveTurns, type TurnRecord } from "../model/state";
import { turnsBetween } from "../store/find-turn";
import { Journal } from "../store/journal";
import { agentBinding, type Binding, bindingKey, worktreeState } from "../store/local";
import { readNativeRows, readTranscript } from "../store/turn-commit";

export interface ForkSource {
  parent: Journal;
  /** That of the conversation that was forked. */
  binding: Binding;
  /** The turn with the fork's newest inherited prompt. */
  turn: TurnRecord;
  /** That turn and those that led to it, oldest first. The parent may have undone the last of them. */
  line: TurnRecord[];
}

/** A conversation has a binding in each worktree in which it has had a turn. */
export function bindingsOf(repository: Repository, agent: string, nativeId: string): Binding[] {
  return worktreeState
    .keys(repository)
    .flatMap((worktreeKey) => agentBinding.read(repository, bindingKey({ worktreeKey }, agent, nativeId)) ?? []);
}

/**
 * Undefined unless the newest inherited prompt is recorded. A fork that joined at an earlier turn would lose the
 * prompts after that turn at its next resume.
 */
export function findForkSource(repository: Repository, agent: string, ancestry: Ancestry): ForkSource | undefined {
  const { objects } = repository;
  const inherited = new Set(ancestry.prompts);
  const newest = ancestry.prompts.at(-1) ?? "";
  const promptsOf = (turn: TurnRecord) =>
    turn.agent === agent
      ? ancestry.promptsOf({
          promptId: turn.promptId,
          items: () => readTranscript(objects, turn).items,
          rows: () => readNativeRows(objects, turn),
        })
      : [];
  // The parent's conversation may have been rewound past a turn that the fork still has.
  const asInFork = (turn: TurnRecord) =>
    turn.rewound && promptsOf(turn).some((id) => inherited.has(id)) ? { ...turn, rewound: undefined } : turn;
  for (const binding of [...new Set(ancestry.conversations)].flatMap((id) => bindingsOf(repository, agent, id))) {
    const parent = Journal.open(repository, binding.session);
    if (!parent) continue;
    const turn = turnsBetween(parent, parent.state.nextNumber - 1, 1).find((it) => promptsOf(it).includes(newest));
    if (turn) return { parent, binding, turn, line: [...liveTurns(parent, turn.number)].reverse().map(asInFork) };
  }
  return undefined;
}
