/**
 * An agent may move to another worktree of the repository in mid-turn. A session holds one worktree's files, so the
 * turn then runs in a session of each, and each names the other. They share the prompt, and end at the same stop.
 *
 *     main     prompt ── call ── enter ─────────────────── stop
 *     linked                       └── prompt ── call ──── stop
 */

import { lstatIfPresent, resolveLinks } from "../../git/base/disk";
import type { Location } from "../../git/base/location";
import { resolve } from "../../git/platform/paths";
import { discover } from "../../git/repository/discovery";
import type { Signal } from "../agents/shared/adapter";
import { unlessDamaged } from "../base/errors";
import { closeTurn } from "../record/abandoned";
import { RunningTurns } from "../record/running-turns";
import { forkOfWorktree } from "../store/fork-worktree";
import { Journal } from "../store/journal";
import { agentBinding, bindingKey, sessionHome, worktreeState } from "../store/local";
import { type LockedWorkspace, siblingWorkspace, type Workspace } from "../store/workspace";
import { beginLinkedTurn, followLog } from "./linked-turn";
import type { Hook } from "./recorder";
import { type Branch, routesOf } from "./route";

export interface Delivery {
  workspace: LockedWorkspace;
  signal: Signal;
}

/** The turns that a conversation has running, in any worktree. */
function branchesOf({ repository }: Workspace, keys: string[], agent: string, { nativeId }: Signal): Branch[] {
  return keys.flatMap((worktreeKey): Branch[] => {
    const binding = agentBinding.read(repository, bindingKey({ worktreeKey }, agent, nativeId));
    const home = binding && sessionHome.read(repository, binding.session);
    if (!binding || home?.worktree !== worktreeKey) return [];
    const running = unlessDamaged(() => Journal.open(repository, binding.session))?.state.running;
    if (running?.agent !== agent) return [];
    const { promptId, activity } = running;
    const openCalls = activity.open.map(({ id }) => id);
    return [{ session: binding.session, root: home.directory, log: binding.log, promptId, openCalls }];
  });
}

/** A turn whose worktree was removed ends with its conversation, since its files can no longer be seen. */
function closeInRemovedWorktree(writer: LockedWorkspace, session: string): void {
  const runningTurns = RunningTurns.withoutSnapshot(writer);
  const journal = runningTurns.openIfSound(session);
  if (journal) closeTurn(runningTurns, journal);
}

/** The worktree of this repository that the agent itself has just moved to, if no turn of its runs there yet. */
function entered({ repository, host }: Workspace, signal: Signal, branches: Branch[]): Location | undefined {
  if ((signal.type !== "before_call" && signal.type !== "after_call") || signal.call.actor) return undefined;
  if (branches.some(({ root }) => root === signal.cwd) || !lstatIfPresent(signal.cwd)) return undefined;
  const here = discover(signal.cwd, host.env);
  if (here?.commonDir !== repository.location.commonDir || forkOfWorktree(here)?.readOnly) return undefined;
  return branches.some(({ root }) => root === here.root) ? undefined : here;
}

/** The conversation's running turns, if any of them may be in another worktree or about to enter one. Otherwise none. */
function branchesToRoute(workspace: Workspace, agent: string, signal: Signal): Branch[] {
  const { repository } = workspace;
  const hasWorktrees = lstatIfPresent(`${repository.location.commonDir}/worktrees`) !== undefined;
  // A call that has just ended may have removed the only linked worktree.
  if (!hasWorktrees && !(signal.type === "after_call" && signal.startedIn)) return [];
  const keys = worktreeState.keys(repository);
  const isBoundElsewhere = keys.some(
    (worktreeKey) =>
      worktreeKey !== repository.worktreeKey &&
      agentBinding.read(repository, bindingKey({ worktreeKey }, agent, signal.nativeId)),
  );
  if (!isBoundElsewhere && (!hasWorktrees || signal.cwd === repository.root)) return [];
  return branchesOf(workspace, keys, agent, signal);
}

export function runningRoots(workspace: Workspace, agent: string, signal: Signal): string[] {
  return branchesToRoute(workspace, agent, signal).map(({ root }) => root);
}

/** The worktrees in which a call may be waiting for the answer to a permission question. It needs no lock. */
export function worktreesAsking(workspace: Workspace, agent: string, signal: Signal): string[] {
  const branches = branchesToRoute(workspace, agent, signal).filter(({ root }) => lstatIfPresent(`${root}/.git`));
  return routesOf(signal, { cwd: signal.cwd, usualRoot: workspace.repository.root }, branches).map(({ root }) => root);
}

/** Where a signal is to be recorded. That is `workspace` alone, unless the agent's turn runs in another worktree. */
export async function deliveriesOf(workspace: LockedWorkspace, hook: Hook): Promise<Delivery[]> {
  const { repository, host } = workspace;
  const { signal } = hook;
  const all = branchesToRoute(workspace, hook.agent, signal);
  if (all.length === 0) return [{ workspace, signal }];
  for (const { session } of all) followLog(workspace, session, signal.log);
  const branches = all.filter(({ root }) => lstatIfPresent(`${root}/.git`));
  const removed = all.filter((branch) => !branches.includes(branch));
  const location = entered(workspace, signal, branches);
  const sessions = all.map(({ session }) => session);
  const linked = location && beginLinkedTurn(await siblingWorkspace(workspace, location), hook, sessions);
  if (linked) branches.push(linked);
  for (const { session } of removed) closeInRemovedWorktree(workspace, session);
  // Elsewhere the call was never announced, so its end would claim all that the user has changed there.
  if (signal.type === "after_call" && removed.some(({ openCalls }) => openCalls.includes(signal.call.id))) return [];

  const cwd = resolveLinks(signal.cwd);
  const files = "call" in signal ? signal.call.files?.map((file) => resolveLinks(resolve(cwd, file))) : undefined;
  const deliveries: Delivery[] = [];
  for (const route of routesOf(signal, { cwd, files, usualRoot: repository.root }, branches)) {
    const at = route.root === repository.root ? undefined : discover(route.root, host.env);
    deliveries.push({ workspace: at ? await siblingWorkspace(workspace, at) : workspace, signal: route.signal });
  }
  return deliveries;
}
