/**
 * Splits the changes between two snapshots into what git wrote and the rest. One shell command can do both:
 *
 *     echo mine >> a.txt && git commit -am mine && git pull --rebase
 *
 *     before ──(the pull, replayed on the files as they were)──▶ with the colleague's lines ──(the rest)──▶ after
 */

import { lstatIfPresent } from "../base/disk";
import { onDisk, toByteString } from "../base/paths";
import type { GitActivity, TreeUpdate } from "../history/position";
import { compareTrees } from "../objects/compare-trees";
import type { ObjectStore } from "../objects/store";
import { EXECUTABLE, FILE, LINK, TreeReader } from "../objects/tree";
import type { Repository } from "../repository/repository";
import { type Change, isContent, touchesContent } from "../snapshot/compare";
import { IndexFile } from "../snapshot/index-file";
import type { Snapshot } from "../snapshot/snapshot";
import { sameTime } from "../snapshot/stamp";
import { type SnapshotEntry, SnapshotView, sameEntry } from "../snapshot/view";
import { containsChange, forceChange, replayChange } from "./replay-change";

export interface GitShare {
  /** From each path's earlier state to that state with git's part alone. */
  changes: Change[];
  /** Paths in which git's part cannot be separated from the rest. */
  tangled: string[];
  /** Uncommitted work that was stashed or thrown away to let git write: from the path's earlier state to git's older one. */
  cleared: Change[];
}

interface GitChange extends Pick<Change, "from" | "to"> {
  /** A filter or converted line ends make the file on disk differ from git's blob. */
  isConverted: boolean;
}

function fileOrLink(entry: SnapshotEntry | undefined): SnapshotEntry | undefined {
  return isContent(entry) ? entry : undefined;
}

/** A path in one of git's trees. Git knows only the run bit, so other permissions are taken from a file `like` it. */
export function entryInTree(
  trees: TreeReader,
  tree: string | undefined,
  path: string,
  like: readonly (SnapshotEntry | undefined)[],
): SnapshotEntry | undefined {
  const found = tree === undefined ? undefined : trees.find(tree, path);
  if (found?.mode === LINK) return { type: "link", id: found.id, mode: 0 };
  if (found?.mode !== FILE && found?.mode !== EXECUTABLE) return undefined;
  const isExecutable = found.mode === EXECUTABLE;
  const model = like.find((entry) => entry?.type === "file" && Boolean(entry.mode & 0o100) === isExecutable);
  return { type: "file", id: found.id, mode: model?.mode ?? (isExecutable ? 0o755 : 0o644) };
}

function mayBeFile(change: Change): boolean {
  return touchesContent(change) || (!change.from && !change.to);
}

class Splitter {
  private readonly trees: TreeReader;
  private index: IndexFile | undefined;

  constructor(
    private readonly repository: Repository,
    private readonly activity: GitActivity,
  ) {
    this.trees = new TreeReader(repository.objects);
  }

  /** The path's earlier state with git's updates applied. Undefined if they collide with it. */
  withUpdates(change: Change): { entry: SnapshotEntry | undefined; cleared?: Change } | undefined {
    const { objects } = this.repository;
    const after = fileOrLink(change.to);
    let entry = fileOrLink(change.from);
    for (const update of this.activity.updates) {
      const updated = this.changeIn(update, change);
      if (!updated) continue;
      if (update.isDoubtful && !containsChange(objects, after, updated)) continue;
      const replayed = replayChange(objects, entry, updated);
      const isGitsVersion = !update.isDoubtful && this.activity.commits.length === 0 && sameEntry(updated.to, after);
      if (replayed) entry = replayed.entry;
      else if (!isGitsVersion) return undefined;
      else if (!entry || updated.isConverted || this.differInLineEnds(entry, updated.from)) entry = after;
      else {
        // Git was forced to overwrite uncommitted work. Those lines are for whoever forced it to take back.
        const withWork = forceChange(objects, after, { from: updated.from, to: entry });
        return { entry: withWork, cleared: { ...change, to: updated.from } };
      }
    }
    // Git writes a file anew, with the usual permissions.
    const isAsAfter = entry?.id === after?.id && entry?.id !== change.from?.id;
    return { entry: isAsAfter ? after : entry };
  }

  private differInLineEnds(...entries: (SnapshotEntry | undefined)[]): boolean {
    const [a, b] = entries.map((entry) => entry && this.repository.objects.find(entry.id)?.content.toString("latin1"));
    return a !== undefined && a.replaceAll("\r\n", "\n") === b?.replaceAll("\r\n", "\n");
  }

  private changeIn(update: TreeUpdate, { path, from, to }: Change): GitChange | undefined {
    const older = entryInTree(this.trees, update.from, path, [from, to]);
    const newer = entryInTree(this.trees, update.to, path, [from, to]);
    if (sameEntry(older, newer)) return undefined;
    const isConverted = !!newer && isContent(to) && newer.id !== to.id && this.isCheckedOut(path, newer.id);
    return { from: older, to: isConverted ? to : newer, isConverted };
  }

  /** Whether the file on disk is what git made of this blob. */
  private isCheckedOut(path: string, blob: string): boolean {
    const { location, objects, root } = this.repository;
    this.index ??= new IndexFile(location.gitDir, objects.hashBytes);
    const entry = this.index.find(toByteString(path));
    const stat = lstatIfPresent(onDisk(root, path));
    if (!entry?.isStaged || !stat || this.index.idOf(entry) !== blob) return false;
    const { mtimeMs, size } = this.index.statOf(entry);
    // An edit within the same clock tick can keep the size too, but a conversion always changes it.
    return sameTime(mtimeMs, stat.mtimeMs) && size === stat.size && objects.find(blob)?.content.length !== size;
  }
}

/**
 * The paths that git wrote and that are as they were before all the same, each as a change to itself. Whatever came
 * after git, such as the removal of a file that a pull had just brought, has taken git's part back.
 */
export function unchangedAfter(
  objects: ObjectStore,
  { updates }: GitActivity,
  before: Snapshot,
  changes: readonly Change[],
): Change[] {
  const view = new SnapshotView(objects, before);
  const written = updates.flatMap(({ from, to, isDoubtful }) =>
    isDoubtful ? [] : [...compareTrees(view.trees, from, to)],
  );
  const unchanged = new Set(written).difference(new Set(changes.map(({ path }) => path)));
  return [...unchanged].flatMap((path) => {
    const entry = view.entry(path);
    return entry?.type === "folder" || (!entry && view.blindSpot(path)) ? [] : [{ path, from: entry, to: entry }];
  });
}

/** `changes` lead up to the files as they are on disk now. */
export function gitShareOf(repository: Repository, changes: readonly Change[], activity: GitActivity): GitShare {
  const share: GitShare = { changes: [], tangled: [], cleared: [] };
  const splitter = new Splitter(repository, activity);
  for (const change of activity.updates.length > 0 ? changes.filter(mayBeFile) : []) {
    const updated = splitter.withUpdates(change);
    if (updated?.cleared) share.cleared.push(updated.cleared);
    if (!updated && !sameEntry(change.from, change.to)) share.tangled.push(change.path);
    else if (updated && !sameEntry(updated.entry, fileOrLink(change.from)))
      share.changes.push({ ...change, to: updated.entry });
  }
  return share;
}
