/**
 * A fan-out installs hooks for its worktrees, but some agents keep those in the main worktree. They are removed
 * afterwards, or they would go on recording in a project where the user never ran `init`.
 */

import { findAdapter } from "../../agents/registry";
import type { AgentAdapter } from "../../agents/shared/adapter";
import { unlessUserError } from "../../base/errors";
import { locked } from "../../record/lock";
import { allWorktrees } from "../../setup/install";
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

/** Removes the hooks of those `agents` that have come to have them in `home`. */
export async function removeBorrowedHooks(home: Workspace, agents: readonly string[]): Promise<void> {
  const setups = await Promise.all(agents.flatMap((agent) => findAdapter(agent)?.setup() ?? []));
  const borrowed = setups.filter((setup) => unlessUserError(() => setup.inspect(home)));
  if (borrowed.length === 0) return;
  const worktrees = await allWorktrees(home);
  locked(home, () => {
    for (const setup of borrowed) for (const worktree of worktrees) setup.remove(worktree);
  });
}
