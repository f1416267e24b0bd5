/** The user's projects that have sessions, for listing them all. One small file each, so that no lock is needed. */

import { listIfPresent, readIfPresent, removeIfEmpty, removeIfPresent, replaceFile } from "../../git/base/disk";
import { dataHome, type Environment, findDataHome } from "../../git/base/environment";
import type { Location } from "../../git/base/location";
import { isWithin } from "../../git/base/paths";
import { shortHash } from "../../git/base/short-hash";
import { basename, dirname } from "../../git/platform/paths";
import { discover } from "../../git/repository/discovery";
import { privateRepositories } from "../../git/repository/private";
import type { Repository } from "../../git/repository/repository";
import { unlessUserError } from "../base/errors";

function registry(env: Environment): string {
  return `${dataHome(env)}/mendcode/projects`;
}

/** The main worktree, which outlasts the linked ones. */
export function projectFolder({ root, commonDir }: Location): string {
  return basename(commonDir) === ".git" ? dirname(commonDir) : root;
}

/** Never fails for a home that cannot be written: the list is only a convenience. */
export function registerProject({ location, env }: Repository): void {
  if (!findDataHome(env)) return;
  const file = `${registry(env)}/${shortHash(location.commonDir)}`;
  const folder = projectFolder(location);
  // Inside the worktree, the file would be recorded as a turn's own change.
  if (isWithin(file, location.root)) return;
  unlessUserError(() => {
    if (readIfPresent(file)?.toString() !== folder) replaceFile(file, folder, 0o600);
  });
}

export function unregisterProject({ commonDir }: Location, env: Environment): void {
  if (!findDataHome(env)) return;
  removeIfPresent(`${registry(env)}/${shortHash(commonDir)}`);
  removeIfEmpty(registry(env));
}

/** A project that is gone is left out but stays registered, since its disk may only be unplugged. */
export function knownProjects(env: Environment): Location[] {
  // A plain folder may have moved since it was registered.
  const lastSeen = new Map(privateRepositories(env).map(({ commonDir, root }) => [shortHash(commonDir), root]));
  return listIfPresent(registry(env)).flatMap((name) => {
    const folder = lastSeen.get(name) ?? readIfPresent(`${registry(env)}/${name}`)?.toString() ?? "";
    const location = unlessUserError(() => discover(folder, env));
    return location && shortHash(location.commonDir) === name ? [location] : [];
  });
}
