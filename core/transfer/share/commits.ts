/**
 * Writes a session's commits again, on other parents or without their files. The same history always gives the same
 * commits, and a commit that needs no change keeps its id.
 */
import { type Commit, writeCommit } from "../../../git/objects/commit";
import type { ObjectStore } from "../../../git/objects/store";
import { editTree } from "../../../git/objects/tree";
import { emptySnapshot, snapshotEntries } from "../../../git/snapshot/snapshot";
import { snapshotOf } from "../../../git/snapshot/view";
import { type Event, mapCommits } from "../../model/events";
import { saysNoSnapshot, withNoSnapshot } from "../../store/commit-format";
import { CommitRewriter } from "../../store/commit-rewriter";

/** The event as it would be had no snapshot been taken, with each commit mapped by `commit`. */
export function withoutSnapshots(event: Event, commit: (id: string) => string): Event {
  return mapCommits(event, { commit, steps: () => undefined, dropsSnapshots: true });
}

/** A commit with no snapshot repeats its parent's files. */
function writeWithParentsFiles(objects: ObjectStore, commit: Commit): string {
  const [parent] = commit.parents;
  const files = parent ? snapshotOf(objects, parent) : emptySnapshot(objects);
  return writeCommit(objects, { ...commit, tree: editTree(objects, commit.tree, snapshotEntries(files)) });
}

/** Moves commits onto the parents that `substitute` names. */
export function reparentingRewriter(objects: ObjectStore): CommitRewriter {
  return new CommitRewriter(objects, (id, old, parents) => {
    if (Bun.deepEquals(parents, old.parents)) return id;
    const moved = { ...old, parents };
    return saysNoSnapshot(old.message) ? writeWithParentsFiles(objects, moved) : writeCommit(objects, moved);
  });
}

/** For `push --no-files`. */
export function fileDroppingRewriter(objects: ObjectStore): CommitRewriter {
  return new CommitRewriter(objects, (_, old, parents) => {
    const message = saysNoSnapshot(old.message) ? old.message : withNoSnapshot(old.message);
    return writeWithParentsFiles(objects, { ...old, parents, message });
  });
}
