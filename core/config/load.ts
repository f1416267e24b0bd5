import { statSync } from "node:fs";
import { readIfPresent, replaceFile } from "../../git/base/disk";
import { type Environment, findConfigHome } from "../../git/base/environment";
import type { Repository } from "../../git/repository/repository";
import type { SnapshotPolicy } from "../../git/snapshot/policy";
import { UserError, userErrorOrThrow } from "../base/errors";
import { CREDENTIAL_FILES } from "../secrets/credential-files";
import { type Config, DEFAULT_CONFIG, withSettings } from "./schema";

export const PROJECT_CONFIG = ".mendcode.yaml";
const MAX_FILE_BYTES = 1 << 20;

export interface LoadedConfig {
  config: Config;
  /** Why the files could not be used. `config` is then the last one that was valid. */
  problem?: UserError;
}

export function readConfigFile(file: string): Buffer | undefined {
  if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > MAX_FILE_BYTES) {
    throw new UserError("too_large", `${file} is larger than 1 MiB.`, "Check that it is the right file.");
  }
  return readIfPresent(file);
}

export function userConfigFile(env: Environment): string | undefined {
  const home = findConfigHome(env);
  return home && `${home}/mendcode/config.yaml`;
}

/** The user's config alone, for a command that needs no project. */
export async function loadUserConfig(env: Environment): Promise<Config> {
  const file = userConfigFile(env);
  const content = file && readConfigFile(file);
  if (!content) return DEFAULT_CONFIG;
  const { parseSettings } = await import("./parse");
  return withSettings(DEFAULT_CONFIG, parseSettings(file, content, true));
}

/** The cached config. Its file has three lines: a checksum, the hashes of the YAML files, and the config as JSON. */
function readRemembered(file: string): { source: string; config: Config } | undefined {
  const [checksum, source = "", json = ""] = readIfPresent(file)?.toString().split("\n") ?? [];
  return checksum === String(Bun.hash(source + json))
    ? { source, config: withSettings(DEFAULT_CONFIG, JSON.parse(json)) }
    : undefined;
}

function remember(file: string, source: string, config: Config): void {
  const json = JSON.stringify(config);
  try {
    replaceFile(file, [Bun.hash(source + json), source, json].join("\n"));
  } catch {
    // The config is then parsed again next time.
  }
}

/**
 * The user's config, then the project's. The result is remembered for two reasons: loading the YAML parser
 * costs a hook 12 ms, and a turn that breaks the YAML must still be recorded and undone.
 */
export async function loadConfig(repository: Repository, { mayWrite = true } = {}): Promise<LoadedConfig> {
  const cache = `${repository.cacheDir}/config/${repository.worktreeKey}`;
  const remembered = readRemembered(cache);
  try {
    const usersFile = userConfigFile(repository.env);
    const files = [...(usersFile ? [usersFile] : []), `${repository.root}/${PROJECT_CONFIG}`];
    const contents = files.map(readConfigFile);
    if (!remembered && !contents.some(Boolean)) return { config: DEFAULT_CONFIG };
    const source = contents.map((content) => Bun.hash(content ?? "")).join(" ");
    if (remembered?.source === source) return { config: remembered.config };
    const { parseSettings } = await import("./parse");
    const config = files.reduce(
      (merged, file, at) =>
        withSettings(merged, parseSettings(file, contents[at] ?? Buffer.alloc(0), file === usersFile)),
      DEFAULT_CONFIG,
    );
    if (mayWrite) remember(cache, source, config);
    return { config };
  } catch (error) {
    const problem = userErrorOrThrow(error);
    return { config: remembered?.config ?? DEFAULT_CONFIG, problem };
  }
}

export function snapshotPolicy({ snapshot, limits }: Config): SnapshotPolicy {
  return {
    include: snapshot.include,
    exclude: snapshot.exclude,
    credentials: CREDENTIAL_FILES,
    maxFileBytes: limits.fileSize,
    maxNewBytes: limits.snapshotSize,
    maxPaths: limits.paths,
    watch: snapshot.watch,
  };
}
