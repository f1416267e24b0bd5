import type { Repository } from "../../git/repository/repository";
import type { Cost } from "../cost/price";
import type { Presence } from "../model/presence";
import type { SessionState, TurnRecord } from "../model/state";
import { type Effort, effortOf, familyOf, parentIn, unmergedTurns } from "../store/family";
import { allTurns } from "../store/find-turn";
import type { Journal } from "../store/journal";
import { homeElsewhere } from "../store/sessions";
import { transcriptIfAnySubAgent } from "../store/turn-commit";
import { sessionCosts } from "./cost";
import { presenceOf } from "./presence";
import { type Standing, standingsOf } from "./standing";
import { noteSubAgents, type SubAgentNode } from "./sub-agent-nodes";

export interface TurnNode {
  turn: TurnRecord;
  subAgents: SubAgentNode[];
  /** The forks that were cut after this turn. */
  forks: SessionNode[];
}

export interface SessionNode extends Effort, Cost {
  id: string;
  state: SessionState;
  /** The nearest ancestor that has not been deleted. */
  parent?: string;
  presence: Presence;
  standing?: Standing;
  /** How many of this fork's turns have file changes that its parent lacks. */
  unmerged: number;
  /** The session's worktree, if that is not the one in which the command runs. */
  directory?: string;
  /** Forks that were cut before any turn. */
  forks: SessionNode[];
  /** The turns to draw under this session. An inherited turn is drawn under the ancestor that made it. */
  turns: TurnNode[];
}

/** A family as a forest: there are several roots once a session that joined them has been deleted. */
export async function familyTree(
  repository: Repository,
  member: Journal,
  withSubAgents: boolean,
): Promise<SessionNode[]> {
  const family = familyOf(repository, member);
  const standings = standingsOf(
    repository,
    family.map(({ id }) => id),
  );
  const costOf = await sessionCosts(repository, family);
  const roots: SessionNode[] = [];
  const sessions = new Map<string, SessionNode>();
  const drawn = new Map<string, TurnNode>();
  for (const journal of family) {
    journal.shareRecordsWith(member);
    const parent = parentIn(family, journal);
    const all = allTurns(journal);
    const node: SessionNode = {
      id: journal.id,
      state: journal.state,
      parent: parent?.id,
      presence: await presenceOf(journal),
      standing: standings.get(journal.id),
      unmerged: parent ? unmergedTurns(journal, parent).files.length : 0,
      directory: homeElsewhere(repository, journal.id),
      ...effortOf(journal, all),
      ...costOf(journal),
      forks: [],
      turns: [],
    };
    let siblings = (parent && sessions.get(parent.id)?.forks) ?? roots;
    const started = new Map<string, SubAgentNode>();
    for (const turn of all) {
      const shown = drawn.get(turn.turnId);
      // An inherited turn is drawn again only if this session has undone it or given it another label.
      const differs =
        (turn.undone && !shown?.turn.undone) || (turn.label !== undefined && turn.label !== shown?.turn.label);
      if (shown) siblings = shown.forks;
      if (shown && !differs) continue;
      const transcript = withSubAgents && !shown ? transcriptIfAnySubAgent(repository.objects, turn) : undefined;
      const turnNode = {
        turn,
        subAgents: transcript ? noteSubAgents(turn.number, transcript, started) : [],
        forks: [],
      };
      node.turns.push(turnNode);
      if (!shown) drawn.set(turn.turnId, turnNode);
    }
    // A background sub-agent ends with the agent that started it, and then nothing reports on it.
    for (const entry of node.presence.state === "idle" ? started.values() : [])
      if (entry.state === "running") entry.state = "interrupted";
    siblings.push(node);
    sessions.set(journal.id, node);
  }
  return roots;
}
