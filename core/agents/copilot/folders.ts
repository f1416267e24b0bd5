import { type Environment, homeFolder } from "../../../git/base/environment";
import type { Location } from "../../../git/base/location";

export const HOOKS = ".github/hooks/mendcode.json";

export function copilotHome(env: Environment): string {
  return env.COPILOT_HOME || `${homeFolder(env)}/.copilot`;
}

export function sessionsFolder(env: Environment): string {
  return `${copilotHome(env)}/session-state`;
}

export function logOf(nativeId: string, env: Environment): string {
  return `${sessionsFolder(env)}/${nativeId}/events.jsonl`;
}

export const hookFiles = {
  user: (env: Environment): string => `${copilotHome(env)}/hooks/mendcode.json`,
  project: ({ root }: Location): string => `${root}/${HOOKS}`,
};
