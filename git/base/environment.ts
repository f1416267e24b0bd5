import { platform } from "../platform/current";
import { isAbsolute, ownPath } from "../platform/paths";
import { GitError } from "./errors";

export type Environment = Readonly<Record<string, string | undefined>>;

/** Undefined without $HOME for a user whom the system does not list, as in a container that was given a bare uid. */
export function findHome(env: Environment): string | undefined {
  try {
    // `node:os` is loaded only here. An import would slow every hook, although $HOME is nearly always set.
    return ownPath(env[platform.homeVariable] || process.getBuiltinModule("node:os").homedir()) || undefined;
  } catch {
    return undefined;
  }
}

function required(folder: string | undefined): string {
  if (folder !== undefined) return folder;
  throw new GitError(
    "unsupported",
    "This needs a home folder, but HOME is not set and the system names none for this user.",
    "Set HOME to a folder that you can write to.",
  );
}

export function homeFolder(env: Environment): string {
  return required(findHome(env));
}

function baseFolder(env: Environment, variable: string, fallback: string): string | undefined {
  const value = env[variable];
  if (value && isAbsolute(value)) return ownPath(value);
  const home = findHome(env);
  return home && `${home}/${fallback}`;
}

export function findConfigHome(env: Environment): string | undefined {
  return baseFolder(env, "XDG_CONFIG_HOME", ".config");
}

export function findDataHome(env: Environment): string | undefined {
  return baseFolder(env, "XDG_DATA_HOME", ".local/share");
}

export function configHome(env: Environment): string {
  return required(findConfigHome(env));
}

export function dataHome(env: Environment): string {
  return required(findDataHome(env));
}

/** Expands a leading `~`, for a path that no shell has seen. */
export function withHome(path: string, env: Environment): string {
  return path.replace(/^~(?=\/|$)/, () => findHome(env) ?? "~");
}
