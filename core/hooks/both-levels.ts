/**
 * With hooks in both the user's settings and the project's, an agent runs two for each event, with the same payload.
 * Neither can simply give way, since the other may lack the agent's approval. So the first to come leaves a claim and
 * records, and the second takes the claim away and does nothing.
 *
 * A guest also runs the hooks of other agents, so any number may come. Its claims stay until they are stale, which is
 * safe because its payloads differ from one event to the next.
 */

import { writeFileSync } from "node:fs";
import { inFolderOf, listIfPresent, lstatIfPresent, readIfPresent, removeIfPresent } from "../../git/base/disk";
import { errno } from "../../git/base/errors";
import { shortHash } from "../../git/base/short-hash";
import { discover } from "../../git/repository/discovery";
import { AGENTS } from "../agents/registry";
import type { RecordedAgent, Recorder, Signal } from "../agents/shared/adapter";
import { holdsHooks } from "../agents/shared/user-level";
import { unlessUserError } from "../base/errors";
import type { Host, Workspace } from "../store/workspace";
import { locate } from "./hook-workspace";

/** A claim that is this old was left by a hook whose twin never ran. */
const STALE_MS = 120_000;

/** One run of one of our hooks. */
interface Arrival {
  isGlobal: boolean;
  payload: string;
  signal: Signal;
}

export function isGuest(agent: Recorder): boolean {
  return "recognises" in agent;
}

/** An agent takes a project's hooks from where it was started, which may be another repository than the one at work. */
function hasTwin({ repository, host }: Workspace, { name, hookFiles }: RecordedAgent, call: Arrival): boolean {
  if (!hookFiles) return false;
  if (!call.isGlobal)
    return holdsHooks(
      unlessUserError(() => hookFiles.user(host.env)),
      name,
    );
  const { startedIn = repository.root } = call.signal;
  const origin = startedIn === repository.root ? undefined : locate(host, call.signal, startedIn);
  return [repository.location, origin].some((location) => holdsHooks(location && hookFiles.project(location), name));
}

/** Whether the project has hooks of its own, which record even where the user's do not. */
export function hasOwnHooks({ env }: Host, installed: RecordedAgent, caller: Recorder, signal: Signal): boolean {
  const location = discover(signal.startedIn ?? signal.cwd, env);
  const hosts = isGuest(caller) ? AGENTS.filter((agent) => agent === caller || agent.isOwnPayload) : [installed];
  return hosts.some(({ name, hookFiles }) => holdsHooks(location && hookFiles?.project(location), name));
}

/** Whether a guest has hooks of its own, at either level. */
export function isSetUpItself({ repository, host }: Workspace, { name, hookFiles }: RecordedAgent): boolean {
  const files = [hookFiles?.project(repository.location), unlessUserError(() => hookFiles?.user(host.env))];
  return files.some((file) => holdsHooks(file, name));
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
  call: Arrival,
): boolean {
  const { isGlobal, payload } = call;
  if (!isGuest(caller) && !hasTwin(workspace, installed, call)) return false;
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
