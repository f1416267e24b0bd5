import { existsSync } from "node:fs";
import { otherWorktrees } from "../../git/repository/discovery";
import { Repository } from "../../git/repository/repository";
import { AGENTS, isOnPath } from "../agents/registry";
import { type HooksInForce, hooksInForce, usersHooks, whyLeftAlone } from "../agents/shared/user-level";
import { userErrorOrThrow } from "../base/errors";
import type { Workspace } from "../store/workspace";

export interface AgentHealth {
  agent: string;
  title: string;
  state: "recording" | "needs_approval" | "not_set_up" | "broken";
  isInstalled: boolean;
  /** The settings that hold the hooks, and whose they are. */
  file?: string;
  level?: HooksInForce["level"];
  /** With `not_set_up`, why the user-level hooks leave this project alone. */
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
    AGENTS.map(async (adapter): Promise<AgentHealth> => {
      const { name: agent, title } = adapter;
      const isInstalled = isOnPath(adapter, workspace.host.env);
      try {
        const found = await hooksInForce(adapter, workspace);
        if (!found) {
          const users = await usersHooks(adapter, workspace);
          return { agent, title, isInstalled, state: "not_set_up", problem: users && whyLeftAlone(workspace, agent) };
        }
        const { file, level, program, isComplete, approval } = found;
        const problem = hookProblem(program, isComplete, workspace.host.env.PATH);
        const health = { agent, title, isInstalled, file, level };
        if (problem) return { ...health, problem, state: "broken" };
        return { ...health, problem: approval, state: approval ? "needs_approval" : "recording" };
      } catch (error) {
        const known = userErrorOrThrow(error);
        return { agent, title, isInstalled, state: "broken", problem: known.message };
      }
    }),
  );
}

export interface UnrecordedWorktree {
  directory: string;
  agents: string[];
}

/** The other worktrees that lack the hooks of an agent which is recorded here, as those do that Codex makes itself. */
export async function unrecordedWorktrees(
  workspace: Workspace,
  agents: readonly AgentHealth[],
): Promise<UnrecordedWorktree[]> {
  const { location, env } = workspace.repository;
  const recorded = agents.filter(({ state, level }) => state === "recording" && level === "project");
  const found: UnrecordedWorktree[] = [];
  for (const other of recorded.length > 0 ? otherWorktrees(location) : []) {
    const there = await agentHealth({ ...workspace, repository: new Repository(other, env) });
    const lacking = recorded.filter(({ agent }) =>
      there.some((it) => it.agent === agent && (it.state === "not_set_up" || it.state === "broken")),
    );
    if (lacking.length > 0) found.push({ directory: other.root, agents: lacking.map(({ agent }) => agent) });
  }
  return found;
}

/** The agents that are installed or set up. If none is, the first one, to show that nothing is being recorded. */
export function worthShowing(agents: readonly AgentHealth[]): AgentHealth[] {
  const shown = agents.filter(({ isInstalled, state, problem }) => isInstalled || problem || state !== "not_set_up");
  return shown.length > 0 ? shown : agents.slice(0, 1);
}
