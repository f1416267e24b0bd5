import { existsSync } from "node:fs";
import { ADAPTERS, isOnPath } from "../agents/registry";
import { userErrorOrThrow } from "../base/errors";
import type { Workspace } from "../store/workspace";

export interface AgentHealth {
  agent: string;
  title: string;
  state: "recording" | "needs_approval" | "not_set_up" | "broken";
  isInstalled: boolean;
  file?: string;
  problem?: string;
}

function hookProblem(program: string, isComplete: boolean, PATH: string | undefined): string | undefined {
  const exists = program.includes("/") ? existsSync(program) : Bun.which(program, { PATH }) !== null;
  if (!exists) return `its hooks run ${program}, which is gone`;
  return isComplete ? undefined : "some of its hooks are missing";
}

/** Whether each agent's hooks are in place and lead to a program that exists. */
export function agentHealth(workspace: Workspace): Promise<AgentHealth[]> {
  return Promise.all(
    ADAPTERS.map(async (adapter): Promise<AgentHealth> => {
      const { name: agent, title, setup } = adapter;
      const isInstalled = isOnPath(adapter, workspace.host.env);
      try {
        const found = (await setup()).inspect(workspace);
        if (!found) return { agent, title, isInstalled, state: "not_set_up" };
        const { file, program, isComplete, approval } = found;
        const problem = hookProblem(program, isComplete, workspace.host.env.PATH);
        const health = { agent, title, isInstalled, file };
        if (problem) return { ...health, problem, state: "broken" };
        return { ...health, problem: approval, state: approval ? "needs_approval" : "recording" };
      } catch (error) {
        const known = userErrorOrThrow(error);
        return { agent, title, isInstalled, state: "broken", problem: known.message };
      }
    }),
  );
}

/** The agents that are installed or set up. If none is, the first one, to show that nothing is being recorded. */
export function worthShowing(agents: readonly AgentHealth[]): AgentHealth[] {
  const shown = agents.filter(({ isInstalled, state }) => isInstalled || state !== "not_set_up");
  return shown.length > 0 ? shown : agents.slice(0, 1);
}
