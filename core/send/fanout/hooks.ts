/**
 * A fan-out installs hooks for its worktrees, but some agents keep those in the main worktree. They are removed
 * afterwards, or they would go on recording in a project where the user never ran `init`.
 */

import { findAdapter } from "../../agents/registry";
import type { AgentSetup } from "../../agents/shared/adapter";
import { locked } from "../../record/lock";
import { allWorktrees, ensureInstalled } from "../../setup/install";
import type { Workspace } from "../../store/workspace";

export class BorrowedHooks {
  private readonly borrowed: AgentSetup[] = [];

  constructor(private readonly home: Workspace) {}

  async install(worktree: Workspace, agent: string): Promise<void> {
    const adapter = Object.hasOwn(this.home.config.acp, agent) ? undefined : findAdapter(agent);
    if (!adapter) return;
    const setup = await adapter.setup();
    const wasSetUp = setup.inspect(this.home);
    await ensureInstalled(worktree, adapter);
    if (!wasSetUp && setup.inspect(this.home)) this.borrowed.push(setup);
  }

  async remove(): Promise<void> {
    if (this.borrowed.length === 0) return;
    const worktrees = await allWorktrees(this.home);
    locked(this.home, () => {
      for (const setup of this.borrowed) for (const worktree of worktrees) setup.remove(worktree);
    });
  }
}
