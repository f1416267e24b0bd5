/** The edits in a fork's worktree since its newest turn. No merge brings them, and no history holds them. */
import type { Location } from "../../git/base/location";
import type { Repository } from "../../git/repository/repository";
import { type Change, compareSnapshots, touchesContent } from "../../git/snapshot/compare";
import { SnapshotView } from "../../git/snapshot/view";
import { isSetupChange } from "../changes/setup-changes";
import { writeSession } from "../record/open-session";
import type { RunningTurns } from "../record/running-turns";
import { forkOfWorktree } from "../store/fork-worktree";
import type { Journal } from "../store/journal";
import { currentSessionId, sessionHome } from "../store/local";
import { locationOfHome } from "../store/sessions";
import { type Workspace, workspaceAt } from "../store/workspace";
import { newestCommit } from "./merge-parties";

/** The worktree in which the session lives, if `fork` or `fanout` made it. */
export function forkWorktreeOf(repository: Repository, session: string): Location | undefined {
  const home = sessionHome.read(repository, session);
  const location = home && locationOfHome(repository, home);
  return location && forkOfWorktree(location) ? location : undefined;
}

export function changesSinceRecorded(runningTurns: RunningTurns, journal: Journal, now: SnapshotView): Change[] {
  const { repository } = runningTurns.workspace;
  // An agent that was started there later has a session of its own.
  const recorded = [journal, runningTurns.open(currentSessionId(repository) ?? "") ?? journal]
    .flatMap((session) => [newestCommit(session), session.state.tip])
    .flatMap((commit) => (commit ? [SnapshotView.of(repository.objects, commit)] : []));
  const [changes = []] = recorded
    .map((view) => compareSnapshots(view, now).filter(touchesContent))
    .sort((a, b) => a.length - b.length);
  return changes;
}

/** The edited paths. None for a session that has no worktree of its own, or that is at work. */
export async function looseEdits(here: Workspace, session: string): Promise<string[]> {
  const location = forkWorktreeOf(here.repository, session);
  if (!location) return [];
  return writeSession(await workspaceAt(here.host, location), session, (journal, runningTurns) => {
    const { objects } = journal.repository;
    const snapshot = runningTurns.journals().length === 0 && runningTurns.snapshot();
    const changes = snapshot ? changesSinceRecorded(runningTurns, journal, new SnapshotView(objects, snapshot)) : [];
    return changes.filter((change) => !isSetupChange(objects, change)).map(({ path }) => path);
  });
}
