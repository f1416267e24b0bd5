import { isAbsolute } from "node:path";

export type Environment = Readonly<Record<string, string | undefined>>;

export function homeFolder(env: Environment): string {
  // `node:os` is loaded only here. An import would slow every hook, although $HOME is nearly always set.
  return env.HOME || process.getBuiltinModule("node:os").homedir();
}

function baseFolder(env: Environment, variable: string, fallback: string): string {
  const value = env[variable];
  return value && isAbsolute(value) ? value : `${homeFolder(env)}/${fallback}`;
}

export function configHome(env: Environment): string {
  return baseFolder(env, "XDG_CONFIG_HOME", ".config");
}

export function dataHome(env: Environment): string {
  return baseFolder(env, "XDG_DATA_HOME", ".local/share");
}
