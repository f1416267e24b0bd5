/**
 * Ends what a stopped turn has left running. Agents start commands in process groups of their own, and a command may
 * outlive its parent, so the turn's processes are known by a mark that they inherit in their environment.
 */
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import type { Environment } from "../../../git/base/environment";
import { errno } from "../../../git/base/errors";
import { shortHash } from "../../../git/repository/discovery";
import type { Owner } from "../../base/processes";
import { mayBeAlive, ownerOf, signalProcess } from "../../base/processes";
import { SENDING_VARIABLE } from "../../base/variables";
import type { Workspace } from "../../store/workspace";

/** Between asking a process to end and killing it. */
const GRACE_MS = 2000;

interface Listed {
  pid: number;
  parent: number;
  environment: string;
}

function listProcesses(): Listed[] {
  if (process.platform !== "linux") {
    const listing = Bun.spawnSync(["/bin/ps", "-axEww", "-o", "pid=,ppid=,command="], { env: {} }).stdout.toString();
    return Array.from(listing.matchAll(/^ *(\d+) +(\d+) (.*)$/gm), ([, pid, parent, environment = ""]) => ({
      pid: Number(pid),
      parent: Number(parent),
      environment,
    }));
  }
  return readdirSync("/proc").flatMap((name) => {
    if (!/^\d+$/.test(name)) return [];
    try {
      const parent = Number(/^PPid:\s+(\d+)/m.exec(readFileSync(`/proc/${name}/status`, "latin1"))?.[1]);
      return [{ pid: Number(name), parent, environment: readFileSync(`/proc/${name}/environ`, "latin1") }];
    } catch (error) {
      // It has ended, or is another user's.
      if (errno(error)) return [];
      throw error;
    }
  });
}

/** Those that carry the mark, and their descendants, which may have cleared their environment. */
export function processesMarked(mark: string): Owner[] {
  const all = listProcesses().filter(({ pid }) => pid !== process.pid);
  const found = new Set(all.filter(({ environment }) => environment.includes(`${SENDING_VARIABLE}=${mark}`)));
  for (const { pid } of found) for (const other of all) if (other.parent === pid) found.add(other);
  return [...found].flatMap(({ pid }) => ownerOf(pid) ?? []);
}

/** `known` were found earlier, while their parents were still alive. */
export async function endProcesses(mark: string, known: readonly Owner[] = []): Promise<void> {
  let left = [...known];
  for (const signal of ["SIGTERM", "SIGKILL", "SIGKILL"] as const) {
    left = [...left.filter(mayBeAlive), ...processesMarked(mark)];
    if (left.length === 0) return;
    for (const pid of new Set(left.map(({ pid }) => pid))) signalProcess(pid, signal);
    for (const deadline = performance.now() + GRACE_MS; left.some(mayBeAlive) && performance.now() < deadline; )
      await Bun.sleep(20);
  }
}

/** For files that an agent is to read during a turn. Some read nothing inside `.git`. */
export function scratchFolder(env: Environment, mark: string): string {
  return `${env.TMPDIR || tmpdir()}/mendcode-${shortHash(mark)}`;
}

export function removeScratchFolder(env: Environment, mark: string): void {
  rmSync(scratchFolder(env, mark), { recursive: true, force: true });
}

/** A shell that waits on a pipe from this process. If that closes without a word, `wait` clears up after the crash. */
export function guardAgainstCrash({ repository, host }: Workspace, session: string): Disposable {
  const script = 'read -r line || exec "$0" wait --session "$1"';
  const guard = Bun.spawn(["/bin/sh", "-c", script, process.execPath, session], {
    cwd: repository.root,
    env: host.env,
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  return { [Symbol.dispose]: () => guard.kill("SIGKILL") };
}
