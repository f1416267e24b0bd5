/** Stops the processes that mendcode has started. The callers choose the grace times. */
import { platform } from "../../git/platform/current";
import { mayBeAlive, type Owner, signalProcess } from "./processes";

const POLL_MS = 20;

async function waitWhile(condition: () => boolean, limitMs: number): Promise<void> {
  const deadline = performance.now() + limitMs;
  while (condition() && performance.now() < deadline) await Bun.sleep(POLL_MS);
}

/** A child that was spawned with `platform.inOwnGroup`, and all that it has started without leaving its process group. */
export class ProcessGroup {
  private timers: Timer[] = [];

  constructor(private readonly leader: number) {
    platform.trackGroup(leader);
  }

  /** Zombies count. */
  hasMembers(): boolean {
    return platform.signalGroup(this.leader, 0);
  }

  /** False if no process of the group is left. */
  signal(signal: NodeJS.Signals): boolean {
    return platform.signalGroup(this.leader, signal);
  }

  /** Call `cancelSignals` once the child has exited, since the system may give its id to another process. */
  signalAfter(delayMs: number, signal: NodeJS.Signals): void {
    this.timers.push(setTimeout(() => this.signal(signal), delayMs));
  }

  cancelSignals(): void {
    for (const timer of this.timers) clearTimeout(timer);
    this.timers = [];
  }

  /** Sends SIGTERM, waits up to `graceMs` for every member to end, and then sends SIGKILL. */
  async stop(graceMs: number): Promise<void> {
    if (!this.signal("SIGTERM")) return;
    // An orphan that has ended stays in its group until it is reaped, and in a container that may be never.
    await waitWhile(() => this.hasMembers() && !platform.processes.hasOnlyZombies(this.leader), graceMs);
    this.signal("SIGKILL");
  }
}

/**
 * Stops processes that share no group: those that are `known`, and those that `find` returns. Each signal is followed
 * by a wait of up to `graceMs`. `find` is asked again before each signal, since a process may start others as it ends.
 */
export async function stopProcesses(known: readonly Owner[], find: () => Owner[], graceMs: number): Promise<void> {
  let left = known;
  for (const signal of ["SIGTERM", "SIGKILL", "SIGKILL"] as const) {
    left = [...left.filter(mayBeAlive), ...find()];
    if (left.length === 0) return;
    for (const pid of new Set(left.map(({ pid }) => pid))) signalProcess(pid, signal);
    await waitWhile(() => left.some(mayBeAlive), graceMs);
  }
}
