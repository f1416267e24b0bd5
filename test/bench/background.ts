/** What the processes that stay behind a hook cost. */
import { readdirSync, readFileSync } from "node:fs";
import type { Row } from "./timing";

function millisecondsRun(pid: number): number {
  return readdirSync(`/proc/${pid}/task`)
    .map((thread) => Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8"), 10) / 1e6)
    .reduce((sum, each) => sum + each);
}

/** Returns once the process waits for something. */
export function awaitRest(pid: number | undefined): void {
  while (pid !== undefined && /^State:\s[RD]/m.test(readFileSync(`/proc/${pid}/status`, "utf8"))) Bun.sleepSync(2);
}

export function costOfStaying(name: string, pid: number | undefined): Row[] {
  if (pid === undefined) return [];
  Bun.sleepSync(2000);
  const before = millisecondsRun(pid);
  Bun.sleepSync(5000);
  const peakKib = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
  return [
    { measure: `the ${name}'s ms of CPU in 5 idle seconds`, value: millisecondsRun(pid) - before, atMost: 1 },
    { measure: `peak MB of the ${name}`, value: (Number(peakKib) * 1024) / 1e6, atMost: 100 },
  ];
}
