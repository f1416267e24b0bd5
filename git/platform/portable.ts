/** What every system can do without a call of its own. */
import type { ProcessFacts, ProcessTable } from "./interface";

/** A negative `target` names a process group. */
export function kill(target: number, signal: NodeJS.Signals | 0): "sent" | "gone" | "denied" {
  try {
    process.kill(target, signal);
    return "sent";
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM" ? "denied" : "gone";
  }
}

function inspect(pid: number): ProcessFacts | undefined {
  if (pid <= 0 || kill(pid, 0) === "gone") return undefined;
  const parent = pid === process.pid ? process.ppid : 0;
  return { parent, started: "", argv: [], isForeground: true, isStopped: false };
}

/** For where the process table cannot be read. It knows only whether an id is in use. */
export const unseenProcesses: ProcessTable = {
  inspect,
  list: () => [],
  births: () => [],
  hasOnlyZombies: () => false,
  holdingLock: () => [],
  namespace: () => process.platform,
};
