import type { Repository } from "../../git/repository/repository";
import type { SessionState, TurnRecord } from "../model/state";
import type { Item, SubAgent } from "../model/transcript";
import { type Effort, effortOf, familyOf, parentIn, unmergedTurns } from "../store/family";
import { allTurns } from "../store/find-turn";
import type { Journal } from "../store/journal";
import { homeElsewhere } from "../store/sessions";
import { readTranscript } from "../store/turn-commit";
import { isAbandoned } from "./activity";

export interface TurnNode {
  turn: TurnRecord;
  subAgents: SubAgent[];
  /** The forks that were cut after this turn. */
  forks: SessionNode[];
}

export interface SessionNode extends Effort {
  id: string;
  state: SessionState;
  /** The nearest ancestor that has not been deleted. */
  parent?: string;
  /** Its agent is at work now. */
  isRunning: boolean;
  /** Turns whose files its parent has not got. */
  unmerged: number;
  /** Its worktree, if that is not this one. */
  directory?: string;
  /** Forks that were cut before any turn. */
  forks: SessionNode[];
  /** Those that no older session of the family shows. */
  turns: TurnNode[];
}

/** The sub-agents that these items start. What they say of one that is already in `started` is added to it. */
function noteSubAgents(items: readonly Item[], started: Map<string, SubAgent>): SubAgent[] {
  return items.flatMap(({ kind, status, subAgent }) => {
    const known = subAgent && started.get(subAgent.call);
    if (known) Object.assign(known, subAgent);
    if (known || !subAgent || kind !== "tool") return [];
    const helper = { state: status, ...subAgent };
    started.set(helper.call, helper);
    return [helper];
  });
}

/** A family as a forest: there are several roots once a session that joined them has been deleted. */
export function familyTree(repository: Repository, member: Journal, withSubAgents: boolean): SessionNode[] {
  const family = familyOf(repository, member);
  const roots: SessionNode[] = [];
  const sessions = new Map<string, SessionNode>();
  const drawn = new Map<string, TurnNode>();
  for (const journal of family) {
    const parent = parentIn(family, journal);
    const all = allTurns(journal);
    const node: SessionNode = {
      id: journal.id,
      state: journal.state,
      parent: parent?.id,
      isRunning: journal.state.running !== undefined && !isAbandoned(journal),
      unmerged: parent ? unmergedTurns(journal, parent).files.length : 0,
      directory: homeElsewhere(repository, journal.id),
      ...effortOf(journal, all),
      forks: [],
      turns: [],
    };
    let siblings = (parent && sessions.get(parent.id)?.forks) ?? roots;
    const started = new Map<string, SubAgent>();
    for (const turn of all) {
      const shown = drawn.get(turn.turnId);
      // An inherited turn is drawn again only where this session has made something else of it.
      const differs =
        (turn.undone && !shown?.turn.undone) || (turn.label !== undefined && turn.label !== shown?.turn.label);
      if (shown) siblings = shown.forks;
      if (shown && !differs) continue;
      const items = withSubAgents && !shown ? readTranscript(repository.objects, turn).items : [];
      const turnNode = { turn, subAgents: noteSubAgents(items, started), forks: [] };
      node.turns.push(turnNode);
      if (!shown) drawn.set(turn.turnId, turnNode);
    }
    // A background sub-agent ends with the agent that started it, and then nothing reports on it.
    for (const helper of node.isRunning ? [] : started.values())
      if (helper.state === "running") helper.state = "interrupted";
    siblings.push(node);
    sessions.set(journal.id, node);
  }
  return roots;
}
