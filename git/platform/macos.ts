import { fsyncSync } from "node:fs";
import type { ListedProcess, Platform, ProcessBirth, ProcessFacts } from "./interface";
import { bindFlock, posix } from "./posix";

/** `ps` prints a start such as `Sat Dec 26 10:59:28 2026`. */
const WORDS_IN_START = 5;

function inspect(pid: number): ProcessFacts | undefined {
  const argv = ["/bin/ps", "-o", "state=,ppid=,lstart=,command=", "-p", String(pid)];
  const line = Bun.spawnSync(argv, { env: { TZ: "UTC" } }).stdout.toString();
  const [state, parent, ...rest] = line.trim().split(/\s+/);
  if (!state || state.startsWith("Z")) return undefined;
  return {
    parent: Number(parent),
    started: rest.slice(0, WORDS_IN_START).join(" "),
    argv: rest.slice(WORDS_IN_START),
    isForeground: state.includes("+"),
    isStopped: state.startsWith("T"),
  };
}

/** With `-E`, `ps` prints each process's environment after its command. */
function list(): ListedProcess[] {
  const listing = Bun.spawnSync(["/bin/ps", "-axEww", "-o", "pid=,ppid=,command="], { env: {} }).stdout.toString();
  return Array.from(listing.matchAll(/^ *(\d+) +(\d+) (.*)$/gm), ([, pid, parent, environment = ""]) => ({
    pid: Number(pid),
    parent: Number(parent),
    environment,
  }));
}

/** `ps` cuts a start down to the second. */
function births(): ProcessBirth[] {
  const listing = Bun.spawnSync(["/bin/ps", "-ax", "-o", "pid=,ppid=,lstart="], {
    env: { TZ: "UTC" },
  }).stdout.toString();
  return Array.from(listing.matchAll(/^ *(\d+) +(\d+) +(.*\d)/gm), ([, pid, parent, start]) => ({
    pid: Number(pid),
    parent: Number(parent),
    bornBy: Date.parse(`${start} UTC`) + 1000,
  }));
}

/** `lsof` lists all that have the file open. One that waits for the lock has it open only for an instant. */
function holdingLock(path: string): number[] {
  const listing = Bun.spawnSync(["/usr/sbin/lsof", "-t", path], { env: {} }).stdout.toString();
  return Array.from(listing.matchAll(/\d+/g), Number);
}

export const macos: Platform = {
  ...posix,
  bindFileLock: () => bindFlock(["libSystem.B.dylib"]),
  bindFastStat: () => undefined,
  sync: fsyncSync,
  syncAll(fds) {
    for (const fd of fds) fsyncSync(fd);
  },
  startSync: () => undefined,
  processes: { inspect, list, births, hasOnlyZombies: () => false, holdingLock, namespace: () => process.platform },
};
