import { type Environment, homeFolder } from "../../../git/base/environment";
import type { Location } from "../../../git/base/location";

/** The project may share this file in git: Gemini CLI has no settings file for one user in one project. */
export const SETTINGS = ".gemini/settings.json";

export function geminiHome(env: Environment): string {
  return `${env.GEMINI_CLI_HOME || homeFolder(env)}/.gemini`;
}

export const hookFiles = {
  user: (env: Environment): string => `${geminiHome(env)}/settings.json`,
  project: ({ root }: Location): string => `${root}/${SETTINGS}`,
};
