/**
 * Ends what a stopped turn has left running. Agents start commands in process groups of their own, and a command may
 * outlive its parent, so the turn's processes are known by a mark that they inherit in their environment.
 */

import { tmpdir } from "node:os";
import type { Environment } from "../../../git/base/environment";
import { shortHash } from "../../../git/base/short-hash";
import { platform } from "../../../git/platform/current";
import type { Owner } from "../../base/processes";
import { processesWithVariable } from "../../base/processes";
import { stopProcesses } from "../../base/stop-processes";
import { SENDING_VARIABLE } from "../../base/variables";
import type { Workspace } from "../../store/workspace";

/** Between asking a process to end and killing it. */
const GRACE_MS = 2000;

/** The processes of the turn that has this mark. */
export function processesMarked(mark: string): Owner[] {
  return processesWithVariable(`${SENDING_VARIABLE}=${mark}`);
}

/** `known` are processes that were found earlier, while the parents that tied them to the mark were still alive. */
export function endProcesses(mark: string, known: readonly Owner[] = []): Promise<void> {
  return stopProcesses(known, () => processesMarked(mark), GRACE_MS);
}

/** For files that an agent is to read during a turn. Not inside `.git`, where some agents refuse to read. */
export function scratchFolder(env: Environment, mark: string): string {
  return `${env.TMPDIR || tmpdir()}/mendcode-${shortHash(mark)}`;
}

export function removeScratchFolder(env: Environment, mark: string): void {
  platform.removeTree(scratchFolder(env, mark));
}

/**
 * Starts a process that waits on a pipe from this one. If this process crashes, the pipe closes, and the other runs
 * `mendcode wait` to clear up. Disposing of the result kills it first.
 */
export function guardAgainstCrash({ repository, host }: Workspace, session: string): Disposable {
  const guard = Bun.spawn([process.execPath, "hook", "--outlive", session], {
    cwd: repository.root,
    env: host.env,
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  return { [Symbol.dispose]: () => guard.kill("SIGKILL") };
}
