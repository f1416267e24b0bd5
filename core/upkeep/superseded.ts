/**
 * Each hook replaces the journal commit of its turn, and `gc --upgrade` replaces whole journals. The old commits hold
 * nothing that their successors lack. Left alone they would take more room than the history itself.
 */
import { removeIfPresent } from "../../git/base/disk";
import { findGit } from "../../git/base/system-git";
import { commitGraphTest } from "../../git/maintenance/commit-graph";
import { isGitIdle } from "../../git/maintenance/deletion";
import { isLarge, looseObjects } from "../../git/maintenance/inventory";
import { namedCommits } from "../../git/maintenance/reachability";
import { readCommit } from "../../git/objects/commit";
import { loosePath } from "../../git/objects/loose-writer";
import type { Repository } from "../../git/repository/repository";
import { unlessUserError } from "../base/errors";
import type { SessionState } from "../model/state";
import { Journal } from "../store/journal";
import { lastEventIn, ownObjectsOf } from "../store/journal-commit";
import { isJournalCommit } from "../store/journal-events";
import { wasDeleted } from "../store/tombstones";

/** A git command that read a journal's ref may go on needing its commit for a while. */
const GRACE_MS = 600_000;

function stateAt(repository: Repository, commit: string): SessionState | undefined {
  return unlessUserError(() =>
    isJournalCommit(repository.objects, commit) ? new Journal(repository, "", commit).state : undefined,
  );
}

/** How many events each session's journal holds now. */
function eventCounter(repository: Repository): (id: string) => number | undefined {
  const counts = new Map<string, number | undefined>();
  return (id) => {
    if (!counts.has(id)) counts.set(id, unlessUserError(() => Journal.open(repository, id))?.state.events);
    return counts.get(id);
  };
}

/**
 * Judges a commit that no ref leads to. One that is ahead of its journal, or whose journal is lost, is spared: it may
 * be what `doctor --fix` has to find.
 */
export function supersededTest(repository: Repository): (commit: string) => boolean {
  const eventsOf = eventCounter(repository);
  return (commit) => {
    const state = stateAt(repository, commit);
    if (!state) return false;
    const events = eventsOf(state.id);
    return events === undefined ? wasDeleted(repository, state.id) : state.events <= events;
  };
}

/**
 * Removes most of what hooks have superseded while it is still loose. It is for the background, where a walk of the
 * user's whole history would cost too much, so it takes only objects that nothing else can hold.
 */
export function removeLooseSuperseded(repository: Repository, now: number): void {
  const { objects, config, env } = repository;
  if (!findGit(env) || !isGitIdle(repository) || config.flag("extensions.preciousobjects")) return;
  const eventsOf = eventCounter(repository);
  const settled = looseObjects(objects).flatMap((object) => {
    const commit = object.id;
    const state = !isLarge(object) && objects.find(commit)?.type === "commit" && stateAt(repository, commit);
    const isSettled = state && state.updatedAt < now - GRACE_MS && state.events <= (eventsOf(state.id) ?? 0);
    return isSettled && lastEventIn(objects, commit) ? { commit, state } : [];
  });
  const superseded = [...Map.groupBy(settled, ({ state }) => state.id).values()].flatMap((ofSession) => {
    const newest = ofSession.reduce((most, { state }) => Math.max(most, state.events), 0);
    const older = ofSession.filter(({ state }) => state.running && state.events < newest);
    // One commit of each turn stays. It leads `gc` to the turn's `prompt.txt`, which a file of the user's may equal.
    const byTurn = Map.groupBy(older, ({ state }) => `${state.running?.turnId} ${state.running?.at}`);
    return [...byTurn.values()].flatMap((ofTurn) => ofTurn.slice(1).map(({ commit }) => commit));
  });
  const named = new Set(superseded.length > 0 ? namedCommits(repository) : []);
  if (superseded.some((commit) => named.has(commit))) return;
  const isInGraph = commitGraphTest(objects);
  // The commit goes first, so that a crash leaves none without its tree.
  const doomed = superseded
    .filter((commit) => !isInGraph(commit))
    .flatMap((commit) => [commit, ...ownObjectsOf(objects, readCommit(objects, commit).tree)]);
  for (const id of doomed) removeIfPresent(loosePath(objects.directory, id));
}
