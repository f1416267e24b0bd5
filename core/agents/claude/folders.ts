/** Where Claude Code keeps its settings and logs. */

import { type Environment, homeFolder } from "../../../git/base/environment";
import type { Location } from "../../../git/base/location";
import { nativePath, resolve } from "../../../git/platform/paths";
import { projectFolder } from "../../store/projects";
import type { Place } from "../shared/adapter";

export const FOLDER_NAME_LIMIT = 200;

/** Claude Code's name for a project's folder of logs: `/src/my_app` becomes `-src-my-app`. */
export function folderName(path: string): string {
  const directory = nativePath(path);
  const name = directory.replace(/[^A-Za-z0-9]/g, "-");
  if (name.length <= FOLDER_NAME_LIMIT) return name;
  let hash = 0;
  for (let at = 0; at < directory.length; at++) hash = (Math.imul(hash, 31) + directory.charCodeAt(at)) | 0;
  return `${name.slice(0, FOLDER_NAME_LIMIT)}-${Math.abs(hash).toString(36)}`;
}

export function claudeHome(env: Environment): string {
  return env.CLAUDE_CONFIG_DIR || `${homeFolder(env)}/.claude`;
}

export function projectsFolder({ directory, env }: Place): string {
  return resolve(directory, claudeHome(env), "projects");
}

export const LOCAL_SETTINGS = ".claude/settings.local.json";

export const hookFiles = {
  user: (env: Environment): string => resolve(claudeHome(env), "settings.json"),
  /** Claude Code applies the main worktree's local settings in its subfolders and linked worktrees too. */
  project: (location: Location): string => `${projectFolder(location)}/${LOCAL_SETTINGS}`,
};

/** Where Claude Code keeps what belongs to a conversation but is not in its log. */
export function folderBeside(log: string, name: "subagents" | "tool-results"): string {
  return `${log.replace(/\.jsonl$/, "")}/${name}`;
}
