/** Where pi keeps its own files. */

import { type Environment, homeFolder } from "../../../git/base/environment";
import { resolve } from "../../../git/platform/paths";

function expand(path: string, env: Environment): string {
  return resolve(path.replace(/^~(?=\/|$)/, () => homeFolder(env)));
}

export function agentFolder(env: Environment): string {
  return expand(env.PI_CODING_AGENT_DIR || "~/.pi/agent", env);
}

export function sessionsFolder(directory: string, env: Environment): string {
  if (env.PI_CODING_AGENT_SESSION_DIR) return expand(env.PI_CODING_AGENT_SESSION_DIR, env);
  return `${agentFolder(env)}/sessions/--${directory.replace(/^[/\\]/, "").replace(/[/\\:]/g, "-")}--`;
}
