import type { Environment } from "../../git/base/environment";
import { UserError } from "../base/errors";
import type { Workspace } from "../store/workspace";
import { claude } from "./claude/adapter";
import { codex } from "./codex/adapter";
import { gemini } from "./gemini/adapter";
import { opencode } from "./opencode/adapter";
import { pi } from "./pi/adapter";
import type { AgentAdapter } from "./shared/adapter";

/** The only list of agents. The order decides the default agent, and which importer is tried first on a file. */
export const ADAPTERS: readonly AgentAdapter[] = [claude, codex, pi, opencode, gemini];

export function findAdapter(name: string): AgentAdapter | undefined {
  return ADAPTERS.find((adapter) => adapter.name === name);
}

/** The agent for a session in which none has worked yet: the first whose hooks are installed here. */
export async function defaultAdapter(workspace: Workspace): Promise<AgentAdapter> {
  for (const adapter of ADAPTERS) if ((await adapter.setup()).inspect(workspace)) return adapter;
  throw new UserError(
    "not_found",
    "No agent has worked in this session, and none is set up here.",
    "Name one with --agent.",
  );
}

export function requireAdapter(name: string): AgentAdapter {
  const adapter = findAdapter(name);
  if (adapter) return adapter;
  throw new UserError(
    "invalid_input",
    `mendcode has no adapter for "${name}".`,
    `Choose from: ${ADAPTERS.map((known) => known.name).join(", ")}. ` +
      `Any other tool can be recorded with \`mendcode run\` or \`mendcode turn\`.`,
  );
}

export function isOnPath({ program }: AgentAdapter, env: Environment): boolean {
  return Bun.which(program, { PATH: env.PATH ?? "" }) !== null;
}
