/** Notes all that the recorder will want to know of this moment. It needs no lock, and writes only to the spool. */
import { statSync } from "node:fs";
import { isDiskFull } from "../../git/base/errors";
import type { Repository } from "../../git/repository/repository";
import { RepositoryAside, takeSnapshotAside } from "../../git/snapshot/aside";
import { compareSnapshots } from "../../git/snapshot/compare";
import type { ScannedSnapshot } from "../../git/snapshot/scan";
import type { Snapshot } from "../../git/snapshot/snapshot";
import { SnapshotView } from "../../git/snapshot/view";
import { unlessDamaged, unlessUserError, userErrorOrThrow } from "../base/errors";
import { mayBeAlive } from "../base/processes";
import { snapshotPolicy } from "../config/load";
import { Journal } from "../store/journal";
import { activeSessionIds, sessionHome } from "../store/local";
import {
  fileTimes,
  headOf,
  type Moment,
  pastWorktree,
  positionOf,
  stashesOf,
  type WorktreeMoment,
} from "../store/moment";
import { readRestores } from "../store/restore-log";
import type { SpooledConversation } from "../store/spool";
import { latestSnapshot } from "../store/steps";
import type { Workspace } from "../store/workspace";

/** The newest snapshot of each turn that history has as running. */
function runningSnapshots(repository: Repository): Snapshot[] {
  return activeSessionIds(repository).flatMap((id) => {
    const snapshot = unlessDamaged(() => {
      const running = Journal.open(repository, id)?.state.running;
      return running?.hasSnapshot ? latestSnapshot(repository.objects, running) : undefined;
    });
    return snapshot ?? [];
  });
}

function changedPaths({ objects }: Repository, earlier: readonly Snapshot[], snapshot: ScannedSnapshot): Set<string> {
  const now = new SnapshotView(objects, snapshot);
  const changes = earlier.flatMap(
    (it) => unlessDamaged(() => compareSnapshots(new SnapshotView(objects, it), now)) ?? [],
  );
  return new Set([...changes, ...snapshot.movedIn].map(({ path }) => path));
}

/** `previous` is the moment of the spool's newest entry. */
export function captureWorktree(workspace: Workspace, desk: string, previous: Moment | undefined): WorktreeMoment {
  const { repository, config } = workspace;
  const shelved = pastWorktree({ repository, past: previous })?.snapshot;
  const earlier = shelved ? [shelved] : runningSnapshots(repository);
  const afterRestore = unlessDamaged(() => readRestores(repository).find(({ end }) => end)?.commit);
  let files: Pick<WorktreeMoment, "snapshot" | "failure" | "times"> = { times: {} };
  try {
    if (config.snapshot.enabled || earlier.length > 0) {
      const aside = new RepositoryAside(repository, desk);
      const snapshot = takeSnapshotAside(repository, aside, snapshotPolicy(config), shelved);
      const times = Array.from(changedPaths(aside, earlier, snapshot), (path) => [path, fileTimes(workspace, path)]);
      const movedIn = snapshot.movedIn.map(({ path, id }) => ({ path, id }));
      files = { snapshot: { ...snapshot, movedIn }, times: Object.fromEntries(times) };
    }
  } catch (error) {
    if (isDiskFull(error)) throw error;
    const { message, hint } = userErrorOrThrow(error);
    files.failure = `${message} ${hint}`;
  }
  return {
    key: repository.worktreeKey,
    ...files,
    head: headOf(workspace),
    position: positionOf(workspace),
    stashes: stashesOf(workspace),
    afterRestore,
  };
}

/** How far the agents have come: those whose turns are running in history, and those that only the spool knows. */
export function captureAgents(
  workspaces: readonly Workspace[],
  conversations: readonly SpooledConversation[],
): Pick<Moment, "logSizes" | "ended"> {
  const homes = workspaces.flatMap(({ repository }) =>
    activeSessionIds(repository).flatMap((id) => sessionHome.read(repository, id) ?? []),
  );
  const agents = [...homes, ...conversations];
  const sizeOf = (log: string) => unlessUserError(() => statSync(log, { throwIfNoEntry: false }))?.size ?? 0;
  return {
    logSizes: Object.fromEntries(agents.flatMap(({ log }) => (log ? [[log, sizeOf(log)]] : []))),
    ended: agents.flatMap(({ owner }) => (owner && !mayBeAlive(owner) ? [owner] : [])),
  };
}
