/** The process table, and job objects in place of process groups. The offsets are those of 64-bit Windows. */

import { dlopen } from "bun:ffi";
import type { ListedProcess, ProcessBirth, ProcessFacts, ProcessTable } from "./interface";
import { kill } from "./portable";

function bindSystem() {
  const kernel = dlopen("kernel32.dll", {
    K32EnumProcesses: { args: ["ptr", "u32", "ptr"], returns: "i32" },
    OpenProcess: { args: ["u32", "i32", "u32"], returns: "u64" },
    CloseHandle: { args: ["u64"], returns: "i32" },
    GetProcessTimes: { args: ["u64", "ptr", "ptr", "ptr", "ptr"], returns: "i32" },
    ReadProcessMemory: { args: ["u64", "u64", "ptr", "u64", "ptr"], returns: "i32" },
    CreateJobObjectW: { args: ["ptr", "ptr"], returns: "u64" },
    SetInformationJobObject: { args: ["u64", "u32", "ptr", "u32"], returns: "i32" },
    QueryInformationJobObject: { args: ["u64", "u32", "ptr", "u32", "ptr"], returns: "i32" },
    AssignProcessToJobObject: { args: ["u64", "u64"], returns: "i32" },
    TerminateJobObject: { args: ["u64", "u32"], returns: "i32" },
  });
  const nt = dlopen("ntdll.dll", {
    NtQueryInformationProcess: { args: ["u64", "u32", "ptr", "u32", "ptr"], returns: "i32" },
  });
  return { ...kernel.symbols, ...nt.symbols };
}

let bound: ReturnType<typeof bindSystem> | undefined;

function system(): ReturnType<typeof bindSystem> {
  bound ??= bindSystem();
  return bound;
}

/** Rights to a process. */
const QUERY = 0x1000;
const QUERY_AND_READ = QUERY | 0x10;
const PUT_IN_JOB = 0x101;

const STILL_ACTIVE = 259;
/** Windows counts tenths of a microsecond since 1601. */
const TICKS_PER_MS = 10_000n;
const MS_BEFORE_1970 = 11_644_473_600_000;
const MAX_PROCESSES = 1 << 16;
const MAX_TEXT_BYTES = 1 << 20;

function withProcess<T>(pid: number, rights: number, use: (handle: bigint) => T): T | undefined {
  const handle = system().OpenProcess(rights, 0, pid);
  if (!handle) return undefined;
  try {
    return use(handle);
  } finally {
    system().CloseHandle(handle);
  }
}

interface Basics {
  /** The process that started it. That may have ended, and left its id to another. */
  creator: number;
  startTicks: bigint;
  /** Where its `PEB` lies in its own memory. */
  block: bigint;
}

function basicsOf(pid: number): Basics | undefined {
  return withProcess(pid, QUERY, (handle) => {
    // A `PROCESS_BASIC_INFORMATION`.
    const info = Buffer.alloc(48);
    const [start, unused] = [Buffer.alloc(8), Buffer.alloc(8)];
    const isRead =
      system().NtQueryInformationProcess(handle, 0, info, info.length, null) === 0 &&
      system().GetProcessTimes(handle, start, unused, unused, unused) !== 0;
    if (!isRead || info.readUInt32LE(0) !== STILL_ACTIVE) return undefined;
    return { creator: info.readUInt32LE(40), startTicks: start.readBigUInt64LE(), block: info.readBigUInt64LE(8) };
  });
}

/** 0 if it has ended. */
function parentOf({ creator, startTicks }: Basics): number {
  const parent = basicsOf(creator);
  return parent && parent.startTicks <= startTicks ? creator : 0;
}

/** From the process's `RTL_USER_PROCESS_PARAMETERS`. Empty where its memory may not be read. */
function textOf(pid: number, { block }: Basics, part: "commandLine" | "environment"): string {
  const text = withProcess(pid, QUERY_AND_READ, (handle) => {
    const read = (address: bigint | undefined, size: number) => {
      const bytes = Buffer.alloc(Math.min(size, MAX_TEXT_BYTES));
      return address && size > 0 && system().ReadProcessMemory(handle, address, bytes, bytes.length, null)
        ? bytes
        : undefined;
    };
    const parameters = read(read(block + 0x20n, 8)?.readBigUInt64LE(), 0x3f8);
    if (!parameters) return undefined;
    return part === "commandLine"
      ? read(parameters.readBigUInt64LE(0x78), parameters.readUInt16LE(0x70))
      : read(parameters.readBigUInt64LE(0x80), parameters.readUInt32LE(0x3f0));
  });
  return text?.toString("utf16le") ?? "";
}

function inspect(pid: number): ProcessFacts | undefined {
  const basics = basicsOf(pid);
  if (!basics) return undefined;
  const words = textOf(pid, basics, "commandLine").match(/"[^"]*"|\S+/g) ?? [];
  return {
    parent: parentOf(basics),
    started: String(basics.startTicks),
    argv: words.slice(0, 2).map((word) => word.replaceAll('"', "").replaceAll("\\", "/")),
    // Ctrl-C goes to every process of a console.
    isForeground: true,
    isStopped: false,
  };
}

function allProcesses(): [number, Basics][] {
  const pids = new Uint32Array(MAX_PROCESSES);
  const bytes = new Uint32Array(1);
  system().K32EnumProcesses(pids, pids.byteLength, bytes);
  return [...pids.subarray(0, (bytes[0] ?? 0) / 4)].flatMap((pid): [number, Basics][] => {
    const basics = basicsOf(pid);
    return basics ? [[pid, basics]] : [];
  });
}

function list(): ListedProcess[] {
  return allProcesses().map(([pid, basics]) => ({
    pid,
    parent: parentOf(basics),
    environment: textOf(pid, basics, "environment"),
  }));
}

function births(): ProcessBirth[] {
  return allProcesses().map(([pid, basics]) => ({
    pid,
    parent: parentOf(basics),
    bornBy: Number(basics.startTicks / TICKS_PER_MS) - MS_BEFORE_1970 + 1,
  }));
}

export const windowsProcesses: ProcessTable = {
  inspect,
  list,
  births,
  hasOnlyZombies: () => false,
  holdingLock: () => [],
  namespace: () => process.platform,
};

/** By the id of the process that each was made for. */
const jobs = new Map<number, bigint>();
/** The starts of those that Windows would not put in a job. */
const loners = new Map<number, bigint | undefined>();

const ACCOUNTING = 1;
const EXTENDED_LIMITS = 9;
const KILL_ON_CLOSE = 0x2000;

function setLimits(job: bigint, flags: number): void {
  const limits = Buffer.alloc(144);
  limits.writeUInt32LE(flags, 16);
  system().SetInformationJobObject(job, EXTENDED_LIMITS, limits, limits.length);
}

/** All that the process starts from now on is in its job, which Windows ends when mendcode does. */
export function putInJob(leader: number): Disposable {
  const job = system().CreateJobObjectW(null, null);
  setLimits(job, KILL_ON_CLOSE);
  if (withProcess(leader, PUT_IN_JOB, (handle) => system().AssignProcessToJobObject(job, handle)))
    jobs.set(leader, job);
  else loners.set(leader, basicsOf(leader)?.startTicks);
  return { [Symbol.dispose]: () => setLimits(job, 0) };
}

/** Windows cannot ask a process to end, so every signal but 0 ends the job. */
export function signalJob(leader: number, signal: NodeJS.Signals | 0): boolean {
  const job = jobs.get(leader);
  if (!job) {
    const isRunning = loners.get(leader) !== undefined && loners.get(leader) === basicsOf(leader)?.startTicks;
    return isRunning && kill(leader, signal && "SIGKILL") === "sent";
  }
  const counts = Buffer.alloc(48);
  system().QueryInformationJobObject(job, ACCOUNTING, counts, counts.length, null);
  if (counts.readUInt32LE(40) > 0) return signal === 0 || system().TerminateJobObject(job, 1) !== 0;
  jobs.delete(leader);
  system().CloseHandle(job);
  return false;
}
