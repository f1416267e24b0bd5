/**
 * With hooks in both the user's settings and the project's, an agent runs two for each event, with the same payload.
 * Neither can simply give way, since the other may lack the agent's approval. So the first to come leaves a claim and
 * records, and the second takes the claim away and does nothing.
 */

import { writeFileSync } from "node:fs";
import {
  inFolderOf,
  listIfPresent,
  lstatIfPresent,
  readIfPresent,
  readIfReadable,
  removeIfPresent,
} from "../../git/base/disk";
import { errno } from "../../git/base/errors";
import { shortHash } from "../../git/base/short-hash";
import { discover } from "../../git/repository/discovery";
import type { RecordedAgent, Signal } from "../agents/shared/adapter";
import { unlessUserError } from "../base/errors";
import type { Host, Workspace } from "../store/workspace";

/** A claim that is this old was left by a hook whose twin never ran. */
const STALE_MS = 120_000;

function holdsHooks(file: string | undefined, agent: string): boolean {
  return file !== undefined && readIfReadable(file)?.includes(` hook ${agent}`) === true;
}

function hasTwin({ repository, host }: Workspace, { name, hookFiles }: RecordedAgent, isGlobal: boolean): boolean {
  const file = isGlobal ? hookFiles?.project(repository.location) : unlessUserError(() => hookFiles?.user(host.env));
  return holdsHooks(file, name);
}

/** Whether the project has hooks of its own, which record even where the user's do not. */
export function hasOwnHooks({ env }: Host, { name, hookFiles }: RecordedAgent, { cwd, startedIn }: Signal): boolean {
  const location = discover(startedIn ?? cwd, env);
  return holdsHooks(location && hookFiles?.project(location), name);
}

function removeStaleClaims(folder: string): void {
  for (const claim of listIfPresent(folder).map((name) => `${folder}/${name}`))
    if ((lstatIfPresent(claim)?.mtimeMs ?? 0) < Date.now() - STALE_MS) removeIfPresent(claim);
}

/** Whether the other level's hook has this event in hand. */
export function isTakenByTwin(
  workspace: Workspace,
  adapter: RecordedAgent,
  isGlobal: boolean,
  payload: string,
): boolean {
  if (!hasTwin(workspace, adapter, isGlobal)) return false;
  const folder = `${workspace.repository.cacheDir}/claims`;
  const claim = `${folder}/${shortHash(payload)}`;
  const level = isGlobal ? "user" : "project";
  try {
    inFolderOf(claim, () => writeFileSync(claim, level, { flag: "wx" }));
    removeStaleClaims(folder);
    return false;
  } catch (error) {
    // If no claim can be written, twice is better than never. One of our own level's is from an earlier, equal event.
    if (errno(error) !== "EEXIST" || readIfPresent(claim)?.toString() === level) return false;
    removeIfPresent(claim);
    return true;
  }
}
