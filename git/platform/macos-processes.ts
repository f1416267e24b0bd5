/** The process table, from libproc. `ps` is set-uid, so the agents' sandboxes refuse to run it. */
import type { ListedProcess, ProcessBirth, ProcessFacts, ProcessTable } from "./interface";
import { bindLibc } from "./libc";
import { unseenProcesses } from "./portable";

const PROC_PIDTBSDINFO = 3;
const WITH_ZOMBIES = 1;
/** The size of a `proc_bsdinfo`, and where its fields lie. */
const INFO = { bytes: 136, status: 4, pid: 12, parent: 16, group: 100, terminalGroup: 112, seconds: 120, micros: 128 };
const STOPPED = 4;
const ZOMBIE = 5;
const CTL_KERN = 1;
const KERN_PROCARGS2 = 49;
const KERN_PROC = 14;
const KERN_PROC_PID = 1;
/** The most that `sysctl` accepts on every version of macOS. */
const ARGUMENTS_BYTES = 1 << 18;
const MAX_PROCESSES = 1 << 16;

/** As `ps` prints it in UTC, with single spaces: `Sat Dec 26 10:59:28 2026`. */
function asPsPrints(seconds: number): string {
  const [weekday, day, month, year, time] = new Date(seconds * 1000).toUTCString().split(/,? /);
  return `${weekday} ${month} ${Number(day)} ${time} ${year}`;
}

/** `lsof` lists all that have the file open. One that waits for the lock has it open only for an instant. */
function holdingLock(path: string): number[] {
  try {
    const listing = Bun.spawnSync(["/usr/sbin/lsof", "-t", path], { env: {} }).stdout.toString();
    return Array.from(listing.matchAll(/\d+/g), Number);
  } catch {
    // A sandbox may refuse it. The holder is then not named.
    return [];
  }
}

/** Falls back to `unseenProcesses`, unless libproc describes this very process correctly. */
export function bindMacProcesses(libraries: readonly string[]): ProcessTable {
  const libc = bindLibc(libraries, {
    proc_pidinfo: { args: ["i32", "i32", "u64", "ptr", "i32"], returns: "i32" },
    proc_listallpids: { args: ["ptr", "i32"], returns: "i32" },
    sysctl: { args: ["ptr", "u32", "ptr", "ptr", "ptr", "u64"], returns: "i32" },
  });
  if (!libc) return unseenProcesses;

  const infoOf = (pid: number): Buffer | undefined => {
    const info = Buffer.alloc(INFO.bytes);
    const isRead = libc.proc_pidinfo(pid, PROC_PIDTBSDINFO, WITH_ZOMBIES, info, INFO.bytes) === INFO.bytes;
    return isRead && info.readUInt32LE(INFO.pid) === pid ? info : undefined;
  };
  const bornAt = (info: Buffer) => info.readUInt32LE(INFO.seconds) * 1000 + info.readUInt32LE(INFO.micros) / 1000;
  const own = infoOf(process.pid);
  if (own?.readUInt32LE(INFO.parent) !== process.ppid || bornAt(own) <= 0) return unseenProcesses;

  const buffer = Buffer.allocUnsafe(ARGUMENTS_BYTES);
  /** The kernel gives a count, the program's path, padding, the arguments and then the variables. */
  const wordsOf = (pid: number): { argv: string[]; variables: string[] } => {
    const size = BigUint64Array.of(BigInt(buffer.length));
    if (libc.sysctl(Int32Array.of(CTL_KERN, KERN_PROCARGS2, pid), 3, buffer, size, null, 0) !== 0)
      return { argv: [], variables: [] };
    const text = buffer.toString("latin1", 4, Number(size[0]));
    const words = text.replace(/^[^\0]*\0+/, "").split("\0");
    const count = buffer.readInt32LE(0);
    return { argv: words.slice(0, count), variables: words.slice(count).filter(Boolean) };
  };

  /** libproc refuses another user's process. Its `kinfo_proc` is open to all, and begins with its start. */
  const startOf = (pid: number): string => {
    const size = BigUint64Array.of(BigInt(buffer.length));
    const isRead = libc.sysctl(Int32Array.of(CTL_KERN, KERN_PROC, KERN_PROC_PID, pid), 4, buffer, size, null, 0) === 0;
    return isRead && size[0] ? asPsPrints(buffer.readUInt32LE(0)) : "";
  };
  const knowsStarts = startOf(process.pid) === asPsPrints(own.readUInt32LE(INFO.seconds));

  const all = (): [number, Buffer][] => {
    const pids = new Int32Array(MAX_PROCESSES);
    const count = Math.max(0, libc.proc_listallpids(pids, pids.byteLength));
    return [...pids.subarray(0, count)].flatMap((pid): [number, Buffer][] => {
      const info = infoOf(pid);
      return info && info.readUInt32LE(INFO.status) !== ZOMBIE ? [[pid, info]] : [];
    });
  };

  const inspect = (pid: number): ProcessFacts | undefined => {
    const info = infoOf(pid);
    if (!info) {
      const unseen = unseenProcesses.inspect(pid);
      return unseen && { ...unseen, started: knowsStarts ? startOf(pid) : "" };
    }
    if (info.readUInt32LE(INFO.status) === ZOMBIE) return undefined;
    return {
      parent: info.readUInt32LE(INFO.parent),
      started: asPsPrints(info.readUInt32LE(INFO.seconds)),
      argv: wordsOf(pid).argv.slice(0, 2),
      isForeground: info.readUInt32LE(INFO.group) === info.readUInt32LE(INFO.terminalGroup),
      isStopped: info.readUInt32LE(INFO.status) === STOPPED,
    };
  };

  const list = (): ListedProcess[] =>
    all().map(([pid, info]) => ({
      pid,
      parent: info.readUInt32LE(INFO.parent),
      group: info.readUInt32LE(INFO.group),
      environment: wordsOf(pid).variables.join("\0"),
    }));

  const births = (): ProcessBirth[] =>
    all().map(([pid, info]) => ({ pid, parent: info.readUInt32LE(INFO.parent), bornBy: bornAt(info) + 1 }));

  return { ...unseenProcesses, inspect, list, births, holdingLock };
}
