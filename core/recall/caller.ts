/**
 * Which turn this process runs under. A running turn is owned by a process: its agent, or the `send` or `run` that
 * started the agent. That is asked of the system each time, so no argument of a model's can change the answer.
 */

import type { Repository } from "../../git/repository/repository";
import { findAdapter } from "../agents/registry";
import { unlessUserError } from "../base/errors";
import type { Owner } from "../base/processes";
import { ancestors } from "../base/processes";
import { SENDING_VARIABLE } from "../base/variables";
import type { RunningTurn } from "../model/state";
import { isAbandoned } from "../query/activity";
import { Journal } from "../store/journal";
import { agentBinding, bindingKey, sessionHome, worktreeState } from "../store/local";
import type { Workspace } from "../store/workspace";

interface OwnedTurn {
  session: string;
  running: RunningTurn;
  owner: Owner;
  isDriven: boolean;
}

function ownedTurnOf(repository: Repository, session: string): OwnedTurn | undefined {
  const journal = Journal.open(repository, session);
  const running = journal?.state.running;
  const { owner, driven } = sessionHome.read(repository, session) ?? {};
  if (!journal || !running || !owner || isAbandoned(journal)) return undefined;
  return { session, running, owner, isDriven: driven === running.turnId };
}

/** The running turns of every worktree. */
function runningTurns(repository: Repository): OwnedTurn[] {
  const active = worktreeState.keys(repository).flatMap((key) => worktreeState.read(repository, key)?.active ?? []);
  return [...new Set(active)].flatMap((session) => unlessUserError(() => ownedTurnOf(repository, session)) ?? []);
}

/** Walks up through this process's ancestors, nearest first, and gives the running turns of each that owns any. */
function turnsAbove(repository: Repository): OwnedTurn[][] {
  const turns = runningTurns(repository);
  return (turns.length > 0 ? ancestors() : [])
    .map((process) => turns.filter(({ owner }) => Bun.deepEquals(owner, process)))
    .filter((owned) => owned.length > 0);
}

/**
 * One process can own several running turns. They are told apart by the variable that `send` sets, or else by the
 * conversation id that the agent puts in the call's `_meta`.
 */
async function mayBeCaller({ repository, host }: Workspace, turn: OwnedTurn, meta: unknown): Promise<boolean> {
  const { session, running, isDriven } = turn;
  const mark = host.env[SENDING_VARIABLE];
  if (isDriven) return !mark || mark === `${session}:${running.turnId}`;
  const nativeId = (await findAdapter(running.agent)?.setup())?.mcp?.conversationIn?.(meta);
  return (
    !nativeId || agentBinding.read(repository, bindingKey(repository, running.agent, nativeId))?.session === session
  );
}

/** The session of the agent that started this process. Undefined unless exactly one fits. */
export async function callerSession(workspace: Workspace, meta: unknown): Promise<string | undefined> {
  const [nearest = []] = turnsAbove(workspace.repository);
  const fitting: string[] = [];
  for (const turn of nearest) if (await mayBeCaller(workspace, turn, meta)) fitting.push(turn.session);
  return fitting.length === 1 ? fitting[0] : undefined;
}

/** Whether an agent's turn started this process, directly or not. `own` is the agent that a hook is speaking for. */
export function isUnderAgent({ repository, host }: Workspace, own?: Owner): boolean {
  return (
    Boolean(host.env[SENDING_VARIABLE]) ||
    turnsAbove(repository)
      .flat()
      .some(({ owner, running, isDriven }) => !Bun.deepEquals(owner, own) && (isDriven || findAdapter(running.agent)))
  );
}
