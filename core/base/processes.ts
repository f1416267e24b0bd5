/** Identifies and finds processes. `stop-processes.ts` stops them. */
import * as is from "../../git/base/schema";
import { platform } from "../../git/platform/current";
import type { ListedProcess, ProcessBirth, ProcessFacts } from "../../git/platform/interface";

/**
 * A process, as stored with the turn or queue that it runs. `started` tells it from a later process with the same id,
 * and `machine` from a process in another container.
 */
export const Owner = is.object({ pid: is.number(), started: is.string(), machine: is.string() });

export type Owner = is.Infer<typeof Owner>;

const { processes } = platform;

function asOwner(pid: number, { started }: ProcessFacts): Owner {
  return { pid, started, machine: processes.namespace() };
}

/** Undefined if the process has ended. */
export function ownerOf(pid: number): Owner | undefined {
  const facts = processes.inspect(pid);
  return facts && asOwner(pid, facts);
}

/** Such as `sh -c …`, `/bin/bash -lc …`, `cmd.exe /d /c …` or `pwsh -NoProfile -Command …`. */
function isShellWrapper({ argv: [program = "", flag = ""] }: ProcessFacts): boolean {
  if (/(?:^|\/)(?:cmd|powershell|pwsh)(?:\.exe)?$/i.test(program)) return /^(?:\/[cds]|-(?:no|c)\w*)$/i.test(flag);
  return /(?:^|\/)-?(?:ba|da|z|k|a|fi)?sh(?:\.exe)?$/.test(program) && /^-[a-z]*c$/.test(flag);
}

let standInParent: number | undefined;

/** Until the result is disposed of, this process does the work of a child of `parent`, and has its ancestors. */
export function asChildOf(parent: number): Disposable {
  standInParent = parent;
  return {
    [Symbol.dispose]: () => {
      standInParent = undefined;
    },
  };
}

/** The process that ran this hook: the nearest ancestor that is not just a shell around the hook's command. */
export function callingAgent(): Owner | undefined {
  let pid = standInParent ?? process.ppid;
  for (let facts = processes.inspect(pid); facts; facts = processes.inspect(pid)) {
    if (!isShellWrapper(facts)) return asOwner(pid, facts);
    pid = facts.parent;
  }
  return undefined;
}

/** The processes above this one, nearest first. */
export function ancestors(): Owner[] {
  const found: Owner[] = [];
  let pid = standInParent ?? process.ppid;
  for (let facts = processes.inspect(pid); facts; facts = processes.inspect(pid)) {
    found.push(asOwner(pid, facts));
    pid = facts.parent;
  }
  return found;
}

/**
 * The other processes whose environment holds `assignment`, such as `NAME=value`. Their descendants are included,
 * since those may have cleared their environment. So is one in their groups whose environment the system hides.
 */
export function processesWithVariable(assignment: string): Owner[] {
  const all = processes.list().filter(({ pid }) => pid !== process.pid);
  const found = new Set(all.filter(({ environment }) => environment.includes(assignment)));
  // A set's loop also visits what is added during the loop, so this reaches every generation.
  for (const { pid, group } of found) {
    const isHiddenInGroup = (other: ListedProcess) =>
      group !== undefined && other.group === group && !other.environment;
    for (const other of all) if (other.parent === pid || isHiddenInGroup(other)) found.add(other);
  }
  return [...found].flatMap(({ pid }) => ownerOf(pid) ?? []);
}

/** Whether a process that may have started after `time` is running below `owner`. This process does not count. */
export function hasStartedProcessSince(owner: Owner, time: number): boolean {
  const children = Map.groupBy(processes.births(), ({ parent }) => parent);
  const hasNewBelow = (parent: number): boolean =>
    (children.get(parent) ?? []).some(({ pid, bornBy }) => pid !== process.pid && (bornBy > time || hasNewBelow(pid)));
  return hasNewBelow(owner.pid);
}

export interface StartedProcess extends Pick<ProcessBirth, "bornBy">, Pick<ProcessFacts, "argv"> {
  /** Text in which each variable appears as `NAME=value`. */
  environment: string;
}

/** The running children of `owner` that may have started after `time`, oldest first. */
export function childrenSince(owner: Owner, time: number): StartedProcess[] {
  const children = processes.births().filter(({ parent, bornBy }) => parent === owner.pid && bornBy > time);
  const all = children.length > 0 ? processes.list() : [];
  return children
    .map(({ pid, bornBy }) => ({
      bornBy,
      argv: processes.inspect(pid)?.argv ?? [],
      environment: all.find((listed) => listed.pid === pid)?.environment ?? "",
    }))
    .sort((a, b) => a.bornBy - b.bornBy);
}

/** False for a process in another container. */
export function isVisible({ machine }: Owner): boolean {
  return machine === processes.namespace();
}

/** Whether Ctrl-C on the terminal goes to this process's whole group. */
export function isInForeground(): boolean {
  return processes.inspect(process.pid)?.isForeground === true;
}

/** False only when the process has certainly ended. One in another container cannot be seen, so it may be alive. */
export function mayBeAlive(owner: Owner): boolean {
  if (!isVisible(owner)) return true;
  const started = processes.inspect(owner.pid)?.started;
  // Inside a sandbox, a process's start may be unknown.
  return started !== undefined && (started === owner.started || started === "" || owner.started === "");
}

/** Does nothing if the process has ended or is another user's. */
export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  platform.signalProcess(pid, signal);
}
