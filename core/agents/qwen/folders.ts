/** Where Qwen Code keeps its settings. */

import { type Environment, homeFolder } from "../../../git/base/environment";
import type { Location } from "../../../git/base/location";
import { resolve } from "../../../git/platform/paths";

/** The project may share this file in git: Qwen Code has no settings file for one user in one project. */
export const SETTINGS = ".qwen/settings.json";

export function expandHome(path: string, env: Environment): string {
  return path.replace(/^~(?=\/|$)/, () => homeFolder(env));
}

export function qwenHome(env: Environment): string {
  return resolve(expandHome(env.QWEN_HOME || "~/.qwen", env));
}

export const hookFiles = {
  user: (env: Environment): string => `${qwenHome(env)}/settings.json`,
  project: ({ root }: Location): string => `${root}/${SETTINGS}`,
};
