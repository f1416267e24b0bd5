/**
 * With hooks in both the user's settings and the project's, an agent runs two for each event, with the same payload.
 * Neither can simply give way, since the other may lack the agent's approval. So the first to come leaves a claim and
 * records, and the second takes the claim away and does nothing.
 *
 * A guest also runs the hooks of other agents, so any number may come. Its claims stay until they are stale, which is
 * safe because its payloads differ from one event to the next.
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
import { AGENTS } from "../agents/registry";
import type { RecordedAgent, Recorder, Signal } from "../agents/shared/adapter";
import { unlessUserError } from "../base/errors";
import type { Host, Workspace } from "../store/workspace";

/** A claim that is this old was left by a hook whose twin never ran. */
const STALE_MS = 120_000;

export function isGuest(agent: Recorder): boolean {
  return "recognises" in agent;
}

function holdsHooks(file: string | undefined, agent: string): boolean {
  return file !== undefined && readIfReadable(file)?.includes(` hook ${agent}`) === true;
}

function hasTwin({ repository, host }: Workspace, { name, hookFiles }: RecordedAgent, isGlobal: boolean): boolean {
  const file = isGlobal ? hookFiles?.project(repository.location) : unlessUserError(() => hookFiles?.user(host.env));
  return holdsHooks(file, name);
}

/** Whether the project has hooks of its own, which record even where the user's do not. */
export function hasOwnHooks({ env }: Host, installed: RecordedAgent, caller: Recorder, signal: Signal): boolean {
  const location = discover(signal.startedIn ?? signal.cwd, env);
  const hosts = isGuest(caller) ? AGENTS.filter((agent) => agent === caller || agent.isOwnPayload) : [installed];
  return hosts.some(({ name, hookFiles }) => holdsHooks(location && hookFiles?.project(location), name));
}

function removeStaleClaims(folder: string): void {
  for (const claim of listIfPresent(folder).map((name) => `${folder}/${name}`))
    if ((lstatIfPresent(claim)?.mtimeMs ?? 0) < Date.now() - STALE_MS) removeIfPresent(claim);
}

/** Whether another of our hooks has this event in hand. */
export function isTakenByTwin(
  workspace: Workspace,
  installed: RecordedAgent,
  caller: Recorder,
  isGlobal: boolean,
  payload: string,
): boolean {
  if (!isGuest(caller) && !hasTwin(workspace, installed, isGlobal)) return false;
  const folder = `${workspace.repository.cacheDir}/claims`;
  const claim = `${folder}/${shortHash(payload)}`;
  const claimant = `${installed.name} ${isGlobal ? "user" : "project"}`;
  try {
    inFolderOf(claim, () => writeFileSync(claim, claimant, { flag: "wx" }));
    removeStaleClaims(folder);
    return false;
  } catch (error) {
    // If no claim can be written, twice is better than never. One of this very hook's is from an earlier, equal event.
    if (errno(error) !== "EEXIST" || readIfPresent(claim)?.toString() === claimant) return false;
    if (!isGuest(caller)) removeIfPresent(claim);
    return true;
  }
}
