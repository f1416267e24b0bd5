import type { Environment } from "../../git/base/environment";
import { isFields } from "../../git/base/schema";
import { UserError } from "../base/errors";
import type { Workspace } from "../store/workspace";
import { claude } from "./claude/adapter";
import { cline } from "./cline/adapter";
import { codex } from "./codex/adapter";
import { copilot } from "./copilot/adapter";
import { gemini } from "./gemini/adapter";
import { cursor } from "./guests/cursor";
import { vscode } from "./guests/vscode";
import { opencode } from "./opencode/adapter";
import { kilo } from "./opencode/kilo";
import { pi } from "./pi/adapter";
import { qwen } from "./qwen/adapter";
import type { AgentAdapter, Guest, RecordedAgent } from "./shared/adapter";
import { hooksInForce } from "./shared/user-level";

/** The built-in engine's name as an agent. It has no adapter. */
export const BUILTIN = "builtin";

/**
 * The only list of agents. The order decides the default agent, and which importer is tried first on a file: Kilo's
 * comes after opencode's, whose exports it would take too.
 */
export const AGENTS: readonly RecordedAgent[] = [
  claude,
  codex,
  pi,
  opencode,
  gemini,
  copilot,
  qwen,
  cline,
  kilo,
  cursor,
  vscode,
];

/** Those whose conversations can be imported and resumed. */
export const ADAPTERS: readonly AgentAdapter[] = AGENTS.filter((agent): agent is AgentAdapter => "launcher" in agent);

/** The agents that run Claude Code's hooks. Those that a payload shows come before one that a variable does. */
const GUESTS: readonly Guest[] = [cursor, vscode, copilot];

/** Who has called the hook that was installed for `adapter`. Undefined for a program that mendcode cannot record. */
export function callerOf(adapter: RecordedAgent, payload: unknown, env: Environment): RecordedAgent | undefined {
  if (!adapter.isOwnPayload || !isFields(payload) || adapter.isOwnPayload(payload, env)) return adapter;
  const guest = GUESTS.find(({ recognises }) => recognises(payload, env));
  if (guest) return guest;
  // Devin CLI, and those that write their fields in camel case, as Grok does.
  const isStranger = env.DEVIN_PROJECT_DIR !== undefined || ("hookEventName" in payload && !("session_id" in payload));
  return isStranger ? undefined : adapter;
}

export function findAdapter(name: string): AgentAdapter | undefined {
  return ADAPTERS.find((adapter) => adapter.name === name);
}

/** The agent for a session in which none has worked yet: the first whose hooks are installed here. */
export async function defaultAdapter(workspace: Workspace): Promise<AgentAdapter> {
  for (const adapter of ADAPTERS) if (await hooksInForce(adapter, workspace)) return adapter;
  throw new UserError(
    "not_found",
    "No agent has worked in this session, and none is set up here.",
    "Name one with --agent.",
  );
}

function noAdapter(name: string, known: readonly RecordedAgent[]): UserError {
  return new UserError(
    "invalid_input",
    `mendcode has no adapter for "${name}".`,
    `Choose from: ${known.map((agent) => agent.name).join(", ")}. ` +
      `Any other tool can be recorded with \`mendcode run\` or \`mendcode turn\`.`,
  );
}

export function requireAgent(name: string): RecordedAgent {
  const agent = AGENTS.find((known) => known.name === name);
  if (agent) return agent;
  throw noAdapter(name, AGENTS);
}

export function requireAdapter(name: string): AgentAdapter {
  const adapter = findAdapter(name);
  if (adapter) return adapter;
  const title = AGENTS.find((agent) => agent.name === name)?.title;
  if (title === undefined) throw noAdapter(name, ADAPTERS);
  throw new UserError(
    "invalid_input",
    `mendcode records ${title}, but cannot open a conversation in it.`,
    `Choose from: ${ADAPTERS.map((known) => known.name).join(", ")}.`,
  );
}

export function isOnPath({ program }: RecordedAgent, env: Environment): boolean {
  return Bun.which(program, { PATH: env.PATH ?? "" }) !== null;
}

/** The paths that the agents keep for themselves, from the worktree's root. */
export function agentsState(): string[] {
  return AGENTS.flatMap(({ projectFiles }) => projectFiles.ownState ?? []);
}
