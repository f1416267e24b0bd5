/**
 * Takes back a fan-out whose set-up failed, or that was killed. A fork stays if anyone has used it: its agent before
 * the crash, or the user since. Each step can be repeated, so a crash in here is cleared up in the same way.
 */

import { finishedPath, listIfPresent } from "../../../git/base/disk";
import { platform } from "../../../git/platform/current";
import { repositoryAt } from "../../../git/repository/discovery";
import { removeEmptyWorktree } from "../../../git/restore/worktree";
import { compareSnapshots, touchesContent } from "../../../git/snapshot/compare";
import { SnapshotView } from "../../../git/snapshot/view";
import { mayBeAlive } from "../../base/processes";
import { repositoriesWithWork, unrecordedFiles } from "../../checkout/unrecorded";
import type { Event } from "../../model/events";
import { dropSessions } from "../../organise/delete";
import { locked } from "../../record/lock";
import { RunningTurns } from "../../record/running-turns";
import { settingsToCarry } from "../../setup/carry-settings";
import { possibleSetupFiles } from "../../setup/install";
import { forkOfWorktree } from "../../store/fork-worktree";
import { Journal } from "../../store/journal";
import { readEvents } from "../../store/journal-events";
import { sessionHome, worktreeState } from "../../store/local";
import { readQueue } from "../../store/queue-state";
import { locationElsewhere } from "../../store/sessions";
import { forgetFanout, noteFanout, type UnfinishedFanout, unfinishedFanouts } from "../../store/unfinished-fanouts";
import { type LockedWorkspace, type Workspace, workspaceAt } from "../../store/workspace";
import { removeBorrowedHooks } from "./hooks";

const SET_UP_EVENTS: readonly Event["type"][] = [
  "session_started",
  "history_inherited",
  "checkout_prepared",
  "context_merged",
];

/** It has only what a set-up writes: its first events, and one prompt that no other process is about to send. */
function isUnusedSession({ repository }: Workspace, id: string, { owner }: UnfinishedFanout): boolean {
  const tip = Journal.open(repository, id)?.stored;
  const events = tip ? readEvents(repository.objects, tip) : [];
  const { entries, runner } = readQueue(repository, id);
  const isTaken = runner !== undefined && !Bun.deepEquals(runner, owner);
  return entries.length <= 1 && !isTaken && events.every(({ event }) => SET_UP_EVENTS.includes(event.type));
}

/** Whether the worktree holds just the fork's first files, its copies, and the `settings` that a set-up writes. */
function isUntouched(worktree: LockedWorkspace, id: string, settings: ReadonlySet<string>): boolean {
  const { repository } = worktree;
  const { objects, root } = repository;
  const start = Journal.open(repository, id)?.state.tip;
  const snapshot = new RunningTurns(worktree).snapshot();
  if (!start || !snapshot) return false;
  const now = new SnapshotView(objects, snapshot);
  const changed = compareSnapshots(SnapshotView.of(objects, start), now).filter(touchesContent);
  const isSettings = (path: string) => settings.has(`${root}/${finishedPath(path)}`);
  return (
    changed.every(({ path }) => isSettings(path)) &&
    unrecordedFiles(repository, now.uncaptured, settings).every(({ state }) => state === "made") &&
    repositoriesWithWork(repository, now).length === 0
  );
}

/** Unlike `git worktree remove`, this can go on where a crash stopped it. */
function removeFork(writer: LockedWorkspace, id: string): void {
  const { repository } = writer;
  const home = sessionHome.read(repository, id);
  if (home) {
    const { directory, worktree } = home;
    const location = repositoryAt(directory);
    if (location && forkOfWorktree(location)?.session === id) {
      for (const name of listIfPresent(directory)) if (name !== ".git") platform.removeTree(`${directory}/${name}`);
    }
    removeEmptyWorktree(repository, { directory });
    if (!repositoryAt(directory)) worktreeState.remove(writer, worktree);
  }
  dropSessions(writer, [id]);
}

/** Returns whether the fork is gone. */
async function removeIfUnused(home: Workspace, fanout: UnfinishedFanout, id: string): Promise<boolean> {
  const { repository, host } = home;
  const location = fanout.removing === id ? undefined : locationElsewhere(repository, id);
  const isOwn = location && forkOfWorktree(location)?.session === id;
  const worktree = isOwn ? await workspaceAt(host, location) : undefined;
  const settings = new Set(worktree && (await possibleSetupFiles(worktree)));
  for (const path of settingsToCarry(repository.location)) settings.add(`${location?.root}/${path}`);
  return locked(home, (writer) => {
    if (fanout.removing !== id && Journal.open(repository, id)) {
      // A fork that has no worktree of its own any more was moved by the user.
      if (!worktree || worktree.repository.refs.head().commit !== fanout.head) return false;
      if (!isUnusedSession(writer, id, fanout)) return false;
      if (!isUntouched({ ...worktree, lock: writer.lock }, id, settings)) return false;
      noteFanout(writer, { ...fanout, removing: id });
    }
    removeFork(writer, id);
    return true;
  });
}

export async function clearUp(home: Workspace, fanout: UnfinishedFanout): Promise<void> {
  // Taking the lock rolls back a worktree that is half made.
  locked(home, () => undefined);
  await removeBorrowedHooks(home, fanout);
  const { parent, forks } = fanout;
  const kept: string[] = [];
  // The half-removed fork goes first, since the note holds only one.
  for (const id of new Set([fanout.removing ?? [], forks].flat()))
    if (!(await removeIfUnused(home, fanout, id))) kept.push(id);
  locked(home, (writer) => {
    if (parent && kept.length === 0 && isUnusedSession(writer, parent, fanout)) dropSessions(writer, [parent]);
    forgetFanout(writer, fanout.id);
  });
}

export async function clearUpKilledFanouts(here: Workspace): Promise<void> {
  for (const fanout of unfinishedFanouts(here.repository)) {
    if (fanout.owner && mayBeAlive(fanout.owner)) continue;
    const location = repositoryAt(fanout.directory);
    const isOurs = location?.commonDir === here.repository.location.commonDir;
    await clearUp(isOurs ? await workspaceAt(here.host, location) : here, fanout);
  }
}
