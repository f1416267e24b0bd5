import type { Cost } from "../cost/price";
import type { Presence } from "../model/presence";
import type { TurnRecord } from "../model/state";
import { titleOf } from "../model/state";
import type { Effort } from "../store/family";
import type { Journal } from "../store/journal";
import { currentSessionId } from "../store/local";
import type { SessionNode, TurnNode } from "./family-tree";
import { familyTree } from "./family-tree";
import type { Standing } from "./standing";
import type { SubAgentNode } from "./sub-agent-nodes";
import type { TurnJson } from "./turn-json";
import { turnJson } from "./turn-json";

export const TREE_FILTERS = ["everything", "turns", "branches", "labelled"] as const;
export type TreeFilter = (typeof TREE_FILTERS)[number];

export interface SessionNodeJson extends Effort, Cost, Presence, Partial<Standing> {
  id: string;
  parent: string | null;
  kind: "session" | "fork";
  atTurn: number | null;
  unmerged: number;
  title: string;
  current: boolean;
  /** The number of the newest live turn. */
  last: number;
  running: boolean;
  readOnly: boolean;
  directory?: string;
  turns: TurnJson[];
}

export interface SubAgentNodeJson extends Omit<SubAgentNode, "call" | "children"> {
  /** The id of the tool call that started the sub-agent. */
  id: string;
  /** The session. */
  parent: string;
  /** The `id` of the sub-agent that started it, if the main agent did not. */
  startedBy?: string;
  kind: "subagent";
  atTurn: number;
  unmerged: 0;
}

export interface TreeJson {
  /** Sessions and sub-agents, each after its parent. */
  nodes: (SessionNodeJson | SubAgentNodeJson)[];
}

export interface FamilyTree {
  json: TreeJson;
  /** The same family, nested as it is drawn, with no turn filtered out. */
  roots: SessionNode[];
  /** The id of this worktree's current session. */
  current: string | undefined;
}

export function isListed({ label }: TurnRecord, filter: TreeFilter): boolean {
  return filter === "labelled" ? label !== undefined : filter !== "branches";
}

function subAgentNodes(session: string, { turn, subAgents }: TurnNode): SubAgentNodeJson[] {
  const flat = (nodes: readonly SubAgentNode[], startedBy?: string): SubAgentNodeJson[] =>
    nodes.flatMap(({ call, children, ...subAgent }) => [
      { id: call, ...subAgent, parent: session, startedBy, kind: "subagent", atTurn: turn.number, unmerged: 0 },
      ...flat(children, call),
    ]);
  return flat(subAgents);
}

function flatten(node: SessionNode, filter: TreeFilter, current: string | undefined): TreeJson["nodes"] {
  const { id, state, turns } = node;
  const session: SessionNodeJson = {
    id,
    parent: node.parent ?? null,
    kind: state.parent ? "fork" : "session",
    atTurn: state.parent?.atTurn ?? null,
    unmerged: node.unmerged,
    title: titleOf(state),
    current: id === current,
    last: state.last,
    running: node.presence.state !== "idle",
    ...node.presence,
    ...node.standing,
    readOnly: state.readOnly ?? false,
    directory: node.directory,
    tokens: node.tokens,
    cost: node.cost,
    unpricedTokens: node.unpricedTokens,
    activeMs: node.activeMs,
    turns: turns.filter(({ turn }) => isListed(turn, filter)).map(({ turn }) => turnJson(turn)),
  };
  const forks = [...node.forks, ...turns.flatMap((turn) => turn.forks)];
  return [
    session,
    ...turns.flatMap((turn) => subAgentNodes(id, turn)),
    ...forks.flatMap((fork) => flatten(fork, filter, current)),
  ];
}

/** The whole family that `member` belongs to. */
export async function queryTree(member: Journal, filter: TreeFilter): Promise<FamilyTree> {
  const roots = await familyTree(member.repository, member, filter === "everything");
  const current = currentSessionId(member.repository);
  return { json: { nodes: roots.flatMap((root) => flatten(root, filter, current)) }, roots, current };
}
