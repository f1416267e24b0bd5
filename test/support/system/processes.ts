/** What tests see of other processes. None of it asks mendcode's own process table, which is what they check. */
import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import type { Sandbox } from "../sandbox";
import { lacks } from "./tools";

const HAS_PROC = existsSync("/proc/self/environ");

export const lacksProc = () => lacks("/proc", HAS_PROC);

/** How format 1 names the machine that a process runs on. */
export const THIS_MACHINE = HAS_PROC ? readlinkSync("/proc/self/ns/pid") : process.platform;

/** The command lines of the live processes that name a file of this sandbox. See `lacksProc`. */
export function processesIn({ base }: Sandbox, ignoredIds = new Set<string>()): string[] {
  return readdirSync("/proc").flatMap((pid) => {
    if (ignoredIds.has(pid)) return [];
    try {
      const [line, environment] = ["cmdline", "environ"].map((file) => readFileSync(`/proc/${pid}/${file}`, "latin1"));
      return environment?.includes(base) && !line?.includes("--auto") ? [line?.replaceAll("\0", " ") ?? ""] : [];
    } catch {
      return [];
    }
  });
}

/** A line for each file that a process has open, which ends in its path. See `lacksProc`. */
export function openFilesOf(repo: Sandbox, pid: number): string {
  return repo.ok(["ls", "-l", `/proc/${pid}/fd`]);
}

/** A process that has ended but that nobody has reaped yet counts as gone. */
export function isRunning(pid: number): boolean {
  // BusyBox's ps cannot pick a process by its id.
  const listing = Bun.spawnSync(["ps", "-A", "-o", "pid=", "-o", "stat="], { env: process.env });
  if (!listing.success) throw new Error(`ps failed\n${listing.stderr}`);
  return new RegExp(`^ *${pid} +[^Z ]`, "m").test(listing.stdout.toString());
}
