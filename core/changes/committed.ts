/**
 * Whether turns' changes are in the user's HEAD. It goes by content, so it holds for commits that were made with plain
 * git, amended, rebased or squashed, and stops holding when they are reset.
 */
import { asGitSees, HeadFiles } from "../../git/commit/head-files";
import type { LineSet } from "../../git/diff/line-set";
import { type Version, Versions } from "../../git/merge/versions";
import type { Repository } from "../../git/repository/repository";
import { WorktreeReader } from "../../git/restore/worktree-reader";
import { type Change, reversed } from "../../git/snapshot/compare";
import { sameEntry } from "../../git/snapshot/view";
import type { TurnRecord } from "../model/state";
import { versionOnDisk, workOf } from "./own-work";

/** `gone`: it is neither in HEAD nor in the files, since it was discarded or written over. */
export type Standing = "committed" | "pending" | "gone";

export interface TurnChange extends Change {
  turn: TurnRecord;
  standing: Standing;
}

/** One path's changes, oldest first, between what HEAD has and what the files have now. */
export interface PathStanding {
  head: Version;
  onDisk: Version;
  changes: TurnChange[];
}

export class Standings {
  readonly versions: Versions;
  readonly head: HeadFiles;
  readonly paths = new Map<string, PathStanding>();
  /** By turn, the paths that it may have changed, though that is not sure. */
  readonly doubted = new Map<TurnRecord, string[]>();
  private readonly reader: WorktreeReader;
  private readonly earlierHeads = new Map<string | undefined, HeadFiles | undefined>();

  /** `turns` are oldest first. Git's filters may be slow, but without them a filtered file is never found in HEAD. */
  constructor(
    private readonly repository: Repository,
    turns: readonly TurnRecord[],
    { runsFilters }: { runsFilters: boolean },
  ) {
    this.versions = new Versions(repository.objects);
    this.head = new HeadFiles(repository, this.versions, repository.refs.head().commit);
    this.reader = new WorktreeReader(repository);
    const all = turns.flatMap((turn) => this.changesOf(turn));
    const byPath = Map.groupBy(all, ({ path }) => path);
    if (runsFilters) this.head.learnFilters(byPath.keys());
    for (const [path, changes] of byPath) {
      const head = this.head.version(path, [changes[0]?.from, changes.at(-1)?.to]);
      const standing = { head, onDisk: this.readDisk(path), changes };
      this.paths.set(path, standing);
      this.judge(standing);
    }
  }

  /** Whether the file on disk is as HEAD has it. */
  isClean(path: string): boolean {
    const onDisk = this.readDisk(path);
    return sameEntry(onDisk, this.head.version(path, [onDisk]));
  }

  private changesOf(turn: TurnRecord): TurnChange[] {
    const { repository } = this;
    const { changes, doubted } = workOf(repository, turn);
    this.doubted.set(turn, doubted);
    return changes.flatMap((change): TurnChange[] => {
      const [from, to] = [asGitSees(repository, change.from), asGitSees(repository, change.to)];
      return sameEntry(from, to) ? [] : [{ path: change.path, from, to, turn, standing: "pending" }];
    });
  }

  private readDisk(path: string): Version {
    return asGitSees(this.repository, versionOnDisk(this.repository, this.reader, this.versions, path));
  }

  /** Takes the changes out of HEAD's version and out of the one on disk, newest first, as far as those have them. */
  private judge({ head, onDisk, changes }: PathStanding): void {
    const { versions } = this;
    const without = (version: Version, change: Change) =>
      (versions.changed(version, reversed(change), change.from) ?? { version }).version;
    let [inHead, inFiles] = [head, onDisk];
    // Once the file has been just as HEAD has it, nothing from before is left to commit.
    let wasClean = sameEntry(head, onDisk);
    for (const change of changes.toReversed()) {
      wasClean ||= sameEntry(head, change.to);
      const isInHead = versions.has(inHead, change);
      const isInFiles = !wasClean && versions.has(inFiles, change);
      if (isInHead || wasClean || !(isInFiles || this.isLeftToCommit(change, inHead, inFiles))) {
        const isThere = isInHead || this.newLinesOf(change).intersection(versions.linesOf(inHead)).size > 0;
        change.standing = isThere && this.hasHeadChanged(change) ? "committed" : "gone";
      }
      if (isInHead) inHead = without(inHead, change);
      if (isInFiles) inFiles = without(inFiles, change);
      wasClean ||= sameEntry(head, change.from);
    }
  }

  /** For a change that neither side has whole, as when the user has edited the turn's lines since. */
  private isLeftToCommit(change: Change, inHead: Version, inFiles: Version): boolean {
    const { versions } = this;
    const uncommitted = versions.linesOf(inFiles).difference(versions.linesOf(inHead));
    if (this.newLinesOf(change).intersection(uncommitted).size > 0) return true;
    const wasDiscarded = inFiles === undefined || versions.has(inFiles, reversed(change));
    return !wasDiscarded && versions.merged(inHead, change) !== undefined;
  }

  private newLinesOf({ from, to }: Change): LineSet {
    return this.versions.linesOf(to).difference(this.versions.linesOf(from));
  }

  /** A turn that only put a file back as HEAD had it all along was not committed. */
  private hasHeadChanged({ path, turn }: TurnChange): boolean {
    const { repository, versions } = this;
    const then = this.earlierHeads.getOrInsertComputed(turn.project.commit, (commit) =>
      commit && !repository.objects.has(commit) ? undefined : new HeadFiles(repository, versions, commit),
    );
    return !then || !Bun.deepEquals(then.entry(path), this.head.entry(path));
  }
}

export interface CommitMark {
  /** True or absent. HEAD has its changes. */
  committed?: true;
  /** True or absent. HEAD has those to some files, and others are still only on disk. */
  partlyCommitted?: true;
}

/** By turn number. `turns` are oldest first. */
export function commitMarks(repository: Repository, turns: readonly TurnRecord[]): Map<number, CommitMark> {
  const { commit } = repository.refs.head();
  const marks = new Map<number, CommitMark>();
  // Until HEAD moves, nothing is committed.
  if (commit === undefined || turns.every(({ project }) => project.commit === commit)) return marks;
  const { paths } = new Standings(repository, turns, { runsFilters: false });
  const changes = paths.values().flatMap(({ changes }) => changes);
  for (const [number, own] of Map.groupBy(changes, ({ turn }) => turn.number)) {
    const has = (standing: Standing) => own.some((change) => change.standing === standing);
    if (has("committed")) marks.set(number, has("pending") ? { partlyCommitted: true } : { committed: true });
  }
  return marks;
}
