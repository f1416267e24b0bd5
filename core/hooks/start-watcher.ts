import type { Signal } from "../agents/shared/adapter";
import { callingAgent } from "../base/processes";
import type { Workspace } from "../store/workspace";
import { worktreesAsking } from "./across-worktrees";
import { knowsConversation } from "./hook-workspace";

/** Starts `watcher.ts` for a permission question, in processes that neither the hook nor the agent waits for. */
export function startWatchers(workspace: Workspace, agent: string, signal: Signal): void {
  const asker = callingAgent();
  if (!asker || !knowsConversation(workspace, agent, signal.nativeId)) return;
  for (const root of worktreesAsking(workspace, agent, signal)) {
    Bun.spawn([process.execPath, "hook", agent, "--watch-wait", signal.nativeId, String(asker.pid)], {
      cwd: root,
      env: workspace.host.env,
      stdio: ["ignore", "ignore", "ignore"],
      detached: true,
    }).unref();
  }
}
