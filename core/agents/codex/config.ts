import { readIfPresent } from "../../../git/base/disk";
import { type Environment, homeFolder } from "../../../git/base/environment";
import type { Location } from "../../../git/base/location";
import { resolve } from "../../../git/platform/paths";
import { projectFolder } from "../../store/projects";
import { type Fields, fieldsOf } from "../shared/fields";

export function codexHome(env: Environment): string {
  return resolve(env.CODEX_HOME || `${homeFolder(env)}/.codex`);
}

export const HOOKS = ".codex/hooks.json";

export const hookFiles = {
  user: (env: Environment): string => `${codexHome(env)}/hooks.json`,
  project: (location: Location): string => `${projectFolder(location)}/${HOOKS}`,
};

/** The user's Codex config, which we never write. `config` is absent if the file cannot be read. */
export function readConfig(env: Environment): { path: string; config?: Fields } {
  const path = `${codexHome(env)}/config.toml`;
  try {
    return { path, config: fieldsOf(Bun.TOML.parse(readIfPresent(path)?.toString() ?? "")) };
  } catch {
    return { path };
  }
}
