import { lstatIfPresent } from "../../git/base/disk";
import { onDisk } from "../../git/base/paths";
import { readCommit } from "../../git/objects/commit";
import type { Repository } from "../../git/repository/repository";
import { SnapshotView } from "../../git/snapshot/view";
import { currentSessionId, sessionHome } from "../store/local";
import type { EditLog } from "./edits";
import type { TraceSources } from "./trace";

function remembered<T>(find: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => {
    if (!known.has(key)) known.set(key, find(key));
    return known.get(key) as T;
  };
}

/** `exists` tells the paths beside the version from which a trace starts. By default they are those on disk. */
export function traceSources(
  repository: Repository,
  edits: EditLog,
  exists = (path: string) => lstatIfPresent(onDisk(repository.root, path)) !== undefined,
): TraceSources {
  const { objects, worktreeKey } = repository;
  const current = currentSessionId(repository);
  const worktreeOf = remembered((session) => sessionHome.read(repository, session)?.worktree);
  const after = remembered((commit) => SnapshotView.of(objects, commit));
  const before = remembered((commit) => after(readCommit(objects, commit).parents[0] ?? commit));
  return {
    objects,
    edits,
    // 2 for the same session, 1 for another session in the same worktree, 0 for any other.
    nearness(session, { next }) {
      if (session === (next?.author.session ?? current)) return 2;
      return worktreeOf(session) === (next ? worktreeOf(next.author.session) : worktreeKey) ? 1 : 0;
    },
    existsBeside: ({ next }, path) => (next ? before(next.turnCommit).entry(path) !== undefined : exists(path)),
    existsAfter: ({ turnCommit }, path) => after(turnCommit).entry(path) !== undefined,
  };
}
