/** The process table, read from `/proc`. */
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import type { ListedProcess, ProcessBirth, ProcessFacts, ProcessTable } from "./interface";

interface ProcessStat {
  isZombie: boolean;
  isStopped: boolean;
  parent: number;
  group: number;
  /** The group that has the process's terminal. */
  terminalGroup: number;
  niceness: number;
  /** Clock ticks from boot to the start of the process. */
  startTicks: string;
}

/** Undefined if the process has ended, or the file is another user's. */
export function readProc(path: string): string | undefined {
  try {
    return readFileSync(`/proc/${path}`, "latin1");
  } catch {
    return undefined;
  }
}

export function readStat(pid: number): ProcessStat | undefined {
  const text = readProc(`${pid}/stat`);
  if (text === undefined) return undefined;
  // These fields follow the program's name, which is in parentheses and may itself hold spaces and parentheses.
  const fields = text.slice(text.lastIndexOf(")") + 2).split(" ");
  return {
    isZombie: fields[0] === "Z",
    isStopped: fields[0] === "T" || fields[0] === "t",
    parent: Number(fields[1]),
    group: Number(fields[2]),
    terminalGroup: Number(fields[5]),
    niceness: Number(fields[16]),
    startTicks: fields[19] ?? "",
  };
}

function allPids(): number[] {
  try {
    return readdirSync("/proc").flatMap((name) => (/^\d+$/.test(name) ? [Number(name)] : []));
  } catch {
    // Some sandboxes do not mount `/proc`.
    return [];
  }
}

function inspect(pid: number): ProcessFacts | undefined {
  const stat = readStat(pid);
  if (!stat || stat.isZombie) return undefined;
  const bootId = readProc("sys/kernel/random/boot_id");
  const commandLine = readProc(`${pid}/cmdline`);
  if (bootId === undefined || commandLine === undefined) return undefined;
  return {
    parent: stat.parent,
    started: `${bootId.trim()} ${stat.startTicks}`,
    argv: commandLine.split("\0", 2),
    isForeground: stat.group === stat.terminalGroup,
    isStopped: stat.isStopped,
  };
}

function list(): ListedProcess[] {
  return allPids().flatMap((pid) => {
    const stat = readStat(pid);
    const environment = readProc(`${pid}/environ`);
    return stat && environment !== undefined ? [{ pid, parent: stat.parent, environment }] : [];
  });
}

/** The unit of `/proc`'s times, whatever the kernel's own tick is. */
const TICK_MS = 10;

function births(): ProcessBirth[] {
  const uptimeMs = Number.parseFloat(readProc("uptime") ?? "0") * 1000;
  const bootedAt = Date.now() - uptimeMs;
  return allPids().flatMap((pid) => {
    const stat = readStat(pid);
    return stat ? [{ pid, parent: stat.parent, bornBy: bootedAt + (Number(stat.startTicks) + 1) * TICK_MS }] : [];
  });
}

function hasOnlyZombies(leader: number): boolean {
  return allPids().every((pid) => {
    const stat = readStat(pid);
    return stat?.group !== leader || stat.isZombie;
  });
}

/** `/proc/locks` names who took a lock, and `flock 9` in a shell has ended by then. This finds who has it now. */
function holdingLock(path: string): number[] {
  const holds = (pid: number, fd: string) =>
    /^lock:/m.test(readProc(`${pid}/fdinfo/${fd}`) ?? "") && readlinkSync(`/proc/${pid}/fd/${fd}`) === path;
  return allPids().filter((pid) => {
    try {
      return readdirSync(`/proc/${pid}/fd`).some((fd) => holds(pid, fd));
    } catch {
      // It has ended, or is another user's.
      return false;
    }
  });
}

function namespace(): string {
  try {
    return readlinkSync("/proc/self/ns/pid");
  } catch {
    return process.platform;
  }
}

export const linuxProcesses: ProcessTable = { inspect, list, births, hasOnlyZombies, holdingLock, namespace };
