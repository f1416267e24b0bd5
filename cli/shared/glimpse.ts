import { snapshotPolicy } from "../../core/config/load";
import { workspaceOf } from "../../core/store/sessions";
import type { Workspace } from "../../core/store/workspace";
import { glimpseWorktree, type WorktreeGlimpse } from "../../git/snapshot/glimpse";

/** The files of the session's own worktree, as they are now. */
export async function glimpseSession(workspace: Workspace, session: string): Promise<WorktreeGlimpse> {
  const home = await workspaceOf(workspace, session);
  return glimpseWorktree(home.repository, snapshotPolicy(home.config));
}
