/** What `review` and `commit` start from: the turns' own changes to each file, and the files as they are now. */
import { compareText } from "../../git/base/paths";
import { isBinary } from "../../git/base/text";
import { renameSources } from "../../git/diff/rename-sources";
import type { Version, Versions } from "../../git/merge/versions";
import type { Repository } from "../../git/repository/repository";
import type { WorktreeReader } from "../../git/restore/worktree-reader";
import { type Change, isContent, touchesContent } from "../../git/snapshot/compare";
import type { TurnRecord } from "../model/state";
import { turnChangeSet } from "./turn-changes";

/** A larger file is taken as a whole, and not by its lines. */
const MAX_TEXT_BYTES = 4 << 20;

export interface Work {
  /** A side that is a folder counts as absent. */
  changes: Change[];
  /** The paths that the turn may have changed besides. */
  doubted: string[];
}

export function workOf(repository: Repository, turn: TurnRecord): Work {
  const { changes, skipped } = turnChangeSet(repository, turn, { direction: "forward", keepUnknown: true });
  const asFile = (entry: Version) => (isContent(entry) ? entry : undefined);
  return {
    changes: changes.filter(touchesContent).map(({ path, from, to }) => ({ path, from: asFile(from), to: asFile(to) })),
    doubted: skipped.flatMap(({ path, reason }) => (reason === "unknown" || reason === "background" ? path : [])),
  };
}

/** With `source`, the file came from that path, and `from` is what was there. */
export interface FileStep extends Change {
  turn: number;
  source?: string;
}

export interface FileHistories {
  /** By each file's last path, sorted: its steps, oldest first. */
  steps: Map<string, FileStep[]>;
  /** By turn. */
  doubted: Map<number, string[]>;
}

/** A rename is followed, unless another file has one of the two paths at some time. `turns` are oldest first. */
export function fileHistories(repository: Repository, turns: readonly TurnRecord[]): FileHistories {
  const works = turns.map((turn) => ({ turn: turn.number, ...workOf(repository, turn) }));
  const lastChangeOf = new Map(works.flatMap(({ changes }) => changes.map((change) => [change.path, change])));
  const steps = new Map<string, FileStep[]>();
  const used = new Set<string>();
  for (const { turn, changes } of works) {
    const renames = new Map(
      renameSources(repository.objects, changes)
        .entries()
        .filter(([to, from]) => !to.from && !used.has(to.path) && !from.to && lastChangeOf.get(from.path) === from),
    );
    const moved = new Set(renames.values());
    for (const change of changes.filter((it) => !moved.has(it))) {
      const source = renames.get(change);
      const own = steps.get(source?.path ?? change.path) ?? [];
      if (source) steps.delete(source.path);
      own.push({ ...change, turn, source: source?.path, from: (source ?? change).from });
      steps.set(change.path, own);
    }
    for (const { path } of changes) used.add(path);
  }
  return {
    steps: new Map([...steps].sort(([a], [b]) => compareText(a, b))),
    doubted: new Map(works.map(({ turn, doubted }) => [turn, doubted])),
  };
}

/** Whether all these versions of a file can be followed line by line. */
export function areTexts(versions: Versions, all: readonly Version[]): boolean {
  return new Map(all.map((version) => [version?.id, version])).values().every((version) => {
    const content = versions.contentOf(version);
    return version?.type !== "link" && content.length <= MAX_TEXT_BYTES && !isBinary(content);
  });
}

/** Its content can then be read from `versions`. What is no readable file counts as absent. */
export function versionOnDisk(
  { objects }: Repository,
  reader: WorktreeReader,
  versions: Versions,
  path: string,
): Version {
  const entry = reader.entry(path);
  if (entry?.type === "unsaveable" || !isContent(entry)) return undefined;
  return objects.has(entry.id) ? entry : versions.withContent(entry, reader.content(path, entry));
}
