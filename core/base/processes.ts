import { readFileSync, readlinkSync } from "node:fs";
import { errno } from "../../git/base/errors";
import * as is from "../../git/base/schema";

interface ProcessFacts {
  parent: number;
  started: string;
  argv: string[];
  /** Its process group has the terminal. */
  isForeground: boolean;
}

/** Undefined for a process that has ended, even if its parent has not yet collected it. */
function inspect(pid: number): ProcessFacts | undefined {
  if (process.platform !== "linux") {
    const line = Bun.spawnSync(["/bin/ps", "-o", "state=,ppid=,lstart=,command=", "-p", String(pid)], {
      env: { TZ: "UTC" },
    }).stdout.toString();
    const [state, parent, ...rest] = line.trim().split(/\s+/);
    return state && !state.startsWith("Z")
      ? {
          parent: Number(parent),
          started: rest.slice(0, 5).join(" "),
          argv: rest.slice(5),
          isForeground: state.includes("+"),
        }
      : undefined;
  }
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    const [state, parent, ...rest] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const started = `${readFileSync("/proc/sys/kernel/random/boot_id", "latin1").trim()} ${rest[17]}`;
    const argv = readFileSync(`/proc/${pid}/cmdline`, "latin1").split("\0", 2);
    return state === "Z" ? undefined : { parent: Number(parent), started, argv, isForeground: rest[0] === rest[3] };
  } catch (error) {
    if (errno(error)) return undefined;
    throw error;
  }
}

/** Process numbers mean something only inside one container. */
function machine(): string {
  try {
    return readlinkSync("/proc/self/ns/pid");
  } catch {
    return process.platform;
  }
}

export function ownerOf(pid: number): Owner | undefined {
  const facts = inspect(pid);
  return facts && { pid, started: facts.started, machine: machine() };
}

/** The process that ran this hook: the nearest ancestor that is not a `sh -c` made for the purpose. */
export function callingAgent(): Owner | undefined {
  let pid = process.ppid;
  for (let facts = inspect(pid); facts; facts = inspect(pid)) {
    const [program = "", flag = ""] = facts.argv;
    if (!/(?:^|\/)-?(?:ba|da|z|k|a|fi)?sh$/.test(program) || !/^-[a-z]*c$/.test(flag))
      return { pid, started: facts.started, machine: machine() };
    pid = facts.parent;
  }
  return undefined;
}

/** The processes above this one, nearest first. */
export function ancestors(): Owner[] {
  const found: Owner[] = [];
  for (let pid = process.ppid, facts = inspect(pid); facts; pid = facts.parent, facts = inspect(pid))
    found.push({ pid, started: facts.started, machine: machine() });
  return found;
}

/** Whether Ctrl-C on the terminal goes to this process's whole group. */
export function isInForeground(): boolean {
  return inspect(process.pid)?.isForeground === true;
}

/** False only when the process has certainly ended. One in another container cannot be seen, so it may be alive. */
export function mayBeAlive(owner: Owner): boolean {
  return owner.machine !== machine() || inspect(owner.pid)?.started === owner.started;
}

/** A negative number names a group. One that has ended, or is another user's, is passed over. */
export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if (!errno(error)) throw error;
  }
}

/** A process, told apart from a later one with the same number by its start. */
export const Owner = is.object({ pid: is.number(), started: is.string(), machine: is.string() });

export type Owner = is.Infer<typeof Owner>;
