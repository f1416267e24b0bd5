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
