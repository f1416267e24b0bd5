/**
 * A fan-out installs hooks for its worktrees, but some agents keep those in the main worktree. They are removed
 * afterwards, or they would go on recording in a project where the user never ran `init`.
 */

import { removeEmptyFolders } from "../../../git/base/disk";
import { dirname } from "../../../git/platform/paths";
import { findAdapter } from "../../agents/registry";
import type { AgentAdapter, AgentSetup } from "../../agents/shared/adapter";
import { unlessUserError } from "../../base/errors";
import { locked } from "../../record/lock";
import { allWorktrees } from "../../setup/install";
import { noteFanout, type UnfinishedFanout } from "../../store/unfinished-fanouts";
import type { Workspace } from "../../store/workspace";

/** Undefined for an agent that is recorded without hooks. */
export function hookedAdapter({ config }: Workspace, agent: string): AgentAdapter | undefined {
  return Object.hasOwn(config.acp, agent) ? undefined : findAdapter(agent);
}

export async function agentsWithoutHooks(home: Workspace, agents: readonly string[]): Promise<string[]> {
  const lacking: string[] = [];
  for (const agent of new Set(agents)) {
    const setup = await hookedAdapter(home, agent)?.setup();
    if (setup && unlessUserError(() => !setup.inspect(home))) lacking.push(agent);
  }
  return lacking;
}

/** Removes the borrowed hooks that `home` has come to have, and finishes a removal that was cut short. */
export async function removeBorrowedHooks(home: Workspace, fanout: UnfinishedFanout): Promise<void> {
  const setups = new Map<string, AgentSetup>();
  for (const agent of fanout.borrowed) {
    const setup = await findAdapter(agent)?.setup();
    if (setup && (fanout.unhooking?.includes(agent) || unlessUserError(() => setup.inspect(home))))
      setups.set(agent, setup);
  }
  if (setups.size === 0) return;
  const worktrees = await allWorktrees(home);
  locked(home, (writer) => {
    noteFanout(writer, { ...fanout, unhooking: [...setups.keys()] });
    for (const setup of setups.values()) for (const worktree of worktrees) setup.remove(worktree);
    const halfRemoved = fanout.unhooking?.flatMap((agent) => setups.get(agent)?.files(home) ?? []) ?? [];
    for (const { file } of halfRemoved) removeEmptyFolders(dirname(file), home.repository.root);
  });
}
