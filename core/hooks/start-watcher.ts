import type { Signal } from "../agents/shared/adapter";
import { callingAgent } from "../base/processes";
import { agentBinding, bindingKey } from "../store/local";
import type { Workspace } from "../store/workspace";

/** Starts `watcher.ts` for a permission question, in a process that neither the hook nor the agent waits for. */
export function startWatcher({ repository, host }: Workspace, agent: string, { nativeId }: Signal): void {
  const session = agentBinding.read(repository, bindingKey(repository, agent, nativeId))?.session;
  const asker = callingAgent();
  if (!session || !asker) return;
  Bun.spawn([process.execPath, "hook", agent, "--watch-wait", session, String(asker.pid)], {
    cwd: repository.root,
    env: host.env,
    stdio: ["ignore", "ignore", "ignore"],
    detached: true,
  }).unref();
}
