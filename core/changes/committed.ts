/**
 * Whether turns' changes are in the user's HEAD. It goes by content, so it holds for commits that were made with plain
 * git, amended, rebased or squashed, and stops holding when they are reset.
 */
import { asGitSees, HeadFiles } from "../../git/commit/head-files";
import { type Version, Versions } from "../../git/merge/versions";
import type { Repository } from "../../git/repository/repository";
import { WorktreeReader } from "../../git/restore/worktree-reader";
import { sameEntry } from "../../git/snapshot/view";
import type { TurnRecord } from "../model/state";
import type { TurnFacts } from "./against-head";
import { FileAgainstHead } from "./file-against-head";
import { type FileStep, fileHistories, versionOnDisk } from "./own-work";

export class Standings implements TurnFacts {
  readonly versions: Versions;
  readonly head: HeadFiles;
  readonly files: FileAgainstHead[];
  /** By turn, the paths that it may have changed, though that is not sure. */
  readonly doubted: Map<number, string[]>;
  /** The turns of which HEAD lacks something that the files have, and those of which it has something. */
  readonly pending = new Set<number>();
  readonly committed = new Set<number>();
  private readonly turns: Map<number, TurnRecord>;
  private readonly reader: WorktreeReader;
  private readonly earlierHeads = new Map<string | undefined, HeadFiles | undefined>();

  /** `turns` are oldest first. Git's filters may be slow, but without them a filtered file is never found in HEAD. */
  constructor(
    private readonly repository: Repository,
    turns: readonly TurnRecord[],
    { runsFilters }: { runsFilters: boolean },
  ) {
    this.turns = new Map(turns.map((turn) => [turn.number, turn]));
    this.versions = new Versions(repository.objects);
    this.head = new HeadFiles(repository, this.versions, repository.refs.head().commit);
    this.reader = new WorktreeReader(repository);
    const { steps, doubted } = fileHistories(repository, turns);
    this.doubted = doubted;
    if (runsFilters) this.head.learnFilters(new Set([...steps.values()].flatMap(namesIn)));
    this.files = Array.from(steps, ([path, own]) => this.fileOf(path, own));
    const standings = this.files.map((file) => ({ file, ...file.judge(this) }));
    for (const { file, pending, committed } of standings) {
      for (const turn of pending) this.pending.add(turn);
      for (const turn of committed) if (this.hasHeadChanged(file, turn)) this.committed.add(turn);
    }
  }

  isRevert(turn: number): boolean {
    return this.turns.get(turn)?.kind === "revert";
  }

  isOpen(turn: number): boolean {
    const isSinceHead = this.turns.get(turn)?.project.commit === this.head.commit;
    return isSinceHead || (this.pending.has(turn) && !this.committed.has(turn));
  }

  /** Whether the file on disk is as HEAD has it. */
  isClean(path: string): boolean {
    const onDisk = this.readDisk(path);
    return sameEntry(onDisk, this.head.version(path, [onDisk]));
  }

  private fileOf(path: string, recorded: readonly FileStep[]): FileAgainstHead {
    const { repository, head } = this;
    const steps = recorded.map((it) => ({
      ...it,
      from: asGitSees(repository, it.from),
      to: asGitSees(repository, it.to),
    }));
    const pathInHead = namesIn(steps).findLast((name) => head.entry(name)) ?? path;
    const inHead = { path: pathInHead, version: head.version(pathInHead, [steps[0]?.from, steps.at(-1)?.to]) };
    return new FileAgainstHead(this.versions, steps, inHead, { path, version: this.readDisk(path) });
  }

  private readDisk(path: string): Version {
    return asGitSees(this.repository, versionOnDisk(this.repository, this.reader, this.versions, path));
  }

  /** A turn that only put a file back as HEAD had it all along was not committed. */
  private hasHeadChanged({ steps }: FileAgainstHead, turn: number): boolean {
    const { repository, versions } = this;
    const then = this.earlierHeads.getOrInsertComputed(this.turns.get(turn)?.project.commit, (commit) =>
      commit && !repository.objects.has(commit) ? undefined : new HeadFiles(repository, versions, commit),
    );
    return !then || namesIn(steps).some((path) => !Bun.deepEquals(then.entry(path), this.head.entry(path)));
  }
}

/** The paths that a file has had, oldest first. */
export function namesIn(steps: readonly FileStep[]): string[] {
  return [...new Set(steps.flatMap(({ path, source = path }) => [source, path]))];
}

export interface CommitMark {
  /** True or absent. HEAD has its changes. */
  committed?: true;
  /** True or absent. HEAD has some, and others are still only on disk. */
  partlyCommitted?: true;
}

/** By turn number. `turns` are oldest first. */
export function commitMarks(repository: Repository, turns: readonly TurnRecord[]): Map<number, CommitMark> {
  const { commit } = repository.refs.head();
  // Until HEAD moves, nothing is committed.
  if (commit === undefined || turns.every(({ project }) => project.commit === commit)) return new Map();
  const { committed, pending } = new Standings(repository, turns, { runsFilters: false });
  return new Map(
    Array.from(committed, (turn) => [turn, pending.has(turn) ? { partlyCommitted: true } : { committed: true }]),
  );
}
