import { existsSync } from "node:fs";
import { asUserError } from "../errors";
import type { Workspace } from "../workspace";
import { ADAPTERS } from "./registry";

export interface AgentHealth {
  agent: string;
  title: string;
  state: "recording" | "not_set_up" | "broken";
  file?: string;
  problem?: string;
}

/** Whether each agent's hooks are in place and lead to a program that exists. */
export function agentHealth(workspace: Workspace): Promise<AgentHealth[]> {
  return Promise.all(
    ADAPTERS.map(async ({ name: agent, title, setup }): Promise<AgentHealth> => {
      try {
        const found = (await setup()).inspect(workspace);
        if (!found) return { agent, title, state: "not_set_up" };
        const { file, program, isComplete } = found;
        const exists = program.includes("/")
          ? existsSync(program)
          : Bun.which(program, { PATH: workspace.host.env.PATH }) !== null;
        const problem = !exists
          ? `its hooks run ${program}, which is gone`
          : isComplete
            ? undefined
            : "some of its hooks are missing";
        return { agent, title, file, problem, state: problem ? "broken" : "recording" };
      } catch (error) {
        const known = asUserError(error);
        if (!known) throw error;
        return { agent, title, state: "broken", problem: known.message };
      }
    }),
  );
}
