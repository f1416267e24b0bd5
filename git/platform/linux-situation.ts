import { readFileSync, readlinkSync } from "node:fs";
import type { Situation } from "./interface";
import { readProc, readStat } from "./linux-processes";

/** The lines of `/proc/PID/status` in which a sandbox, `sudo` or `umask` shows. */
const RIGHTS = /^(?:Umask|Uid|Gid|Groups|CapEff|NoNewPrivs|Seccomp|Seccomp_filters):.*/gm;
/** A program that has been replaced since it started is named as deleted. */
const VIEW = ["exe", "root", "ns/mnt", "ns/pid", "ns/user"];

function variablesIn(environment: string): Situation["variables"] {
  const assignments = Array.from(environment.matchAll(/([^\0=]+)=([^\0]*)/g), ([, name, value]) => [name, value]);
  return Object.fromEntries(assignments);
}

export function linuxSituation(pid: number): Situation | undefined {
  const read = (name: string) => readFileSync(`/proc/${pid}/${name}`, "utf8");
  const link = (name: string) => readlinkSync(`/proc/${pid}/${name}`);
  try {
    const status = read("status");
    const variables = variablesIn(read("environ"));
    // A debugger or a preloaded library is meant to see the work, or to change it.
    if (!/^TracerPid:\s0$/m.test(status) || variables.LD_PRELOAD) return undefined;
    const stat = readStat(pid);
    if (!stat) return undefined;
    // There is none on a system with neither SELinux nor AppArmor.
    const securityLabel = readProc(`${pid}/attr/current`);
    return {
      powers: [status.match(RIGHTS), VIEW.map(link), read("limits"), stat.niceness, securityLabel].join("\n"),
      parent: stat.parent,
      cwd: link("cwd"),
      variables,
    };
  } catch {
    return undefined;
  }
}
