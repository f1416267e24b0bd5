import { readFileSync } from "node:fs";
import { platform } from "../../../git/platform/current";
import { HookSession } from "../agents/hooks";
import type { Sandbox } from "../sandbox";
import { lacks } from "../system/tools";
import { until } from "./recording";

export function lacksResident(): boolean {
  return lacks("a resident process", platform.situationOf?.(process.pid) !== undefined);
}

export function residentIn(repo: Sandbox): number | undefined {
  return repo.json("status").resident?.pid;
}

/** Records a first turn, whose hooks start the resident. */
export async function withResident(repo: Sandbox): Promise<{ agent: HookSession; pid: number }> {
  const agent = new HookSession(repo);
  agent.prompt("Start");
  agent.stop();
  await until(() => residentIn(repo) !== undefined);
  return { agent, pid: residentIn(repo) };
}

/** Whether the process has written to a file during `work`. The event loop's own wake-ups are a few bytes. */
export function writesDuring(pid: number, work: () => unknown): boolean {
  const written = () => Number(/wchar: (\d+)/.exec(readFileSync(`/proc/${pid}/io`, "utf8"))?.[1]);
  const before = written();
  work();
  return written() > before + 200;
}
