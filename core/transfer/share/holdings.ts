/** What a remote holds already, which a push builds on and need not scan. */
import { GitError } from "../../../git/base/errors";
import { reachableFrom } from "../../../git/maintenance/reachability";
import { readCommit } from "../../../git/objects/commit";
import type { Remote } from "../../../git/remote/remote";
import type { Repository } from "../../../git/repository/repository";
import { type EventLog, mayBeCopyOf, originalIdOf } from "./event-log";
import { type Downloads, journalsIn } from "./remote-sessions";

export const BRANCHES = "refs/heads/";

export function treesOf({ objects }: Repository, commits: Iterable<string | undefined>): string[] {
  return [...new Set(commits)].flatMap((id) =>
    id && objects.find(id)?.type === "commit" ? [readCommit(objects, id).tree] : [],
  );
}

/**
 * A commit of each of the remote's branches. If we lack a branch's tip, we take the commit that we last fetched of it,
 * and assume that the remote still has that. This cannot be assumed when the push URL leads to another repository.
 */
function branchTips({ objects, refs: own }: Repository, remote: Remote, refs: ReadonlyMap<string, string>) {
  const lastFetched = (ref: string) =>
    remote.isTracked ? own.read(`refs/remotes/${remote.name}/${ref.slice(BRANCHES.length)}`) : undefined;
  return [...refs].flatMap(([ref, id]) => (ref.startsWith(BRANCHES) ? [objects.has(id) ? id : lastFetched(ref)] : []));
}

/** What the remote is known to hold: its sessions, and the files of its branches as far as we have those. */
export function objectsAt(repository: Repository, remote: Remote, refs: ReadonlyMap<string, string>): Set<string> {
  const journals = [...journalsIn(refs).values()].filter((id) => repository.objects.has(id));
  const trees = treesOf(repository, branchTips(repository, remote, refs));
  try {
    return new Set(reachableFrom(repository, [...journals, ...trees]).keys());
  } catch (error) {
    // We may have only part of someone else's session. Then more is scanned than will be sent.
    if (!(error instanceof GitError)) throw error;
    return new Set(reachableFrom(repository, trees).keys());
  }
}

/** The remote's copies of these sessions, which are downloaded unless they are an earlier state of ours. */
export function copiesAt(
  downloads: Downloads,
  offered: ReadonlyMap<string, string>,
  logs: readonly EventLog[],
): (id: string) => Map<string, string> {
  const copyIds = new Map<string, string[]>();
  const lacking = new Set<string>();
  for (const { id, header, commits } of logs) {
    const mayBeCopy = mayBeCopyOf(originalIdOf(header));
    const copies = [...offered].filter(([other]) => other === id || mayBeCopy(other));
    copyIds.set(
      id,
      copies.map(([other]) => other),
    );
    for (const [other, tip] of copies) if (!commits.has(tip)) lacking.add(other);
  }
  downloads.download([...lacking]);
  const tipOf = (id: string) => (lacking.has(id) ? undefined : offered.get(id)) ?? downloads.tip(id);
  return (id) => new Map(copyIds.get(id)?.map((other) => [other, tipOf(other)]));
}
