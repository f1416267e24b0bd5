/** The user's projects that have sessions, for listing them all. One small file each, so that no lock is needed. */
import { basename, dirname } from "node:path";
import { listIfPresent, readIfPresent, replaceFile } from "../../git/base/disk";
import { dataHome, type Environment } from "../../git/base/environment";
import type { Location } from "../../git/base/location";
import { isWithin } from "../../git/base/paths";
import { discover, shortHash } from "../../git/repository/discovery";
import type { Repository } from "../../git/repository/repository";
import { asUserError } from "../base/errors";

function registry(env: Environment): string {
  return `${dataHome(env)}/mendcode/projects`;
}

/** The main checkout, which outlasts the linked worktrees. */
export function projectFolder({ root, commonDir }: Location): string {
  return basename(commonDir) === ".git" ? dirname(commonDir) : root;
}

/** Never fails for a home that cannot be written: the list is only a convenience. */
export function registerProject({ location, env }: Repository): void {
  const file = `${registry(env)}/${shortHash(location.commonDir)}`;
  const folder = projectFolder(location);
  // There it would be recorded as a turn's own change.
  if (isWithin(file, location.root)) return;
  try {
    if (readIfPresent(file)?.toString() !== folder) replaceFile(file, folder, 0o600);
  } catch (error) {
    if (!asUserError(error)) throw error;
  }
}

/** One that is gone is passed over but not forgotten, since its disk may only be unplugged. */
export function knownProjects(env: Environment): Location[] {
  return listIfPresent(registry(env)).flatMap((name) => {
    try {
      const location = discover(readIfPresent(`${registry(env)}/${name}`)?.toString() ?? "", env);
      return location && shortHash(location.commonDir) === name ? [location] : [];
    } catch (error) {
      if (!asUserError(error)) throw error;
      return [];
    }
  });
}
