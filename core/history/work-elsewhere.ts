/** A turn's work may have been stashed, or committed to a branch that is not checked out. Undo cannot reach it there. */

import { LineSet } from "../../git/diff/line-set";
import { commitsLeftDetached } from "../../git/history/checkouts";
import { nearestAncestors } from "../../git/history/log";
import { stashCommits } from "../../git/history/position";
import { entryInTree } from "../../git/merge/git-share";
import { containsChange } from "../../git/merge/replay-change";
import { readCommit } from "../../git/objects/commit";
import { compareTrees } from "../../git/objects/compare-trees";
import { TreeReader } from "../../git/objects/tree";
import type { Repository } from "../../git/repository/repository";
import type { Plan } from "../../git/restore/plan";
import { WorktreeReader } from "../../git/restore/worktree-reader";
import { type Change, reversed, touchesContent } from "../../git/snapshot/compare";
import { type SnapshotEntry, SnapshotView } from "../../git/snapshot/view";
import { namePaths } from "../base/errors";
import { selectSteps } from "../changes/steps";
import { lastCommitOf, type TurnRecord } from "../model/state";

const BRANCHES = "refs/heads/";

export interface WorkElsewhere {
  /** A `commit` was made on a detached HEAD, which has left it since. */
  kind: "branch" | "commit" | "stash";
  /** As git's commands take it. */
  name: string;
  paths: string[];
}

export function namePlace({ kind, name }: WorkElsewhere): string {
  return { branch: `on branch ${name}`, commit: `in commit ${name}`, stash: `in ${name}` }[kind];
}

export function noteOnPlace(place: WorkElsewhere): string {
  return `The changes to ${namePaths(place.paths)} are ${namePlace(place)}, and stay there.`;
}

interface Place extends Pick<WorkElsewhere, "kind" | "name"> {
  commit: string;
}

/** A change to look for, and the lines by which a part of it is known once someone has edited the rest. */
interface Trace {
  change: Change;
  /** Lines that it added, or if there are none, lines that it removed. */
  lines: LineSet;
  areAdded: boolean;
}

/** The trace with only those lines in which a file does not show the change. */
function lackedBy(trace: Trace, file: LineSet): Trace {
  return { ...trace, lines: trace.areAdded ? trace.lines.difference(file) : trace.lines.intersection(file) };
}

class Search {
  private readonly trees: TreeReader;

  constructor(
    private readonly repository: Repository,
    private readonly turns: readonly TurnRecord[],
  ) {
    this.trees = new TreeReader(repository.objects);
  }

  treeOf(commit: string | undefined): string | undefined {
    const { objects } = this.repository;
    return commit && objects.has(commit) ? readCommit(objects, commit).tree : undefined;
  }

  traceOf(change: Change): Trace {
    const [from, to] = [this.linesOf(change.from), this.linesOf(change.to)];
    const added = to.difference(from);
    const areAdded = added.size > 0 || !change.to;
    return { change, lines: areAdded ? added : from.difference(to), areAdded };
  }

  /** What a commit changed in its parent. A merge brings other people's work, and is left out. */
  changesIn(commit: string): Change[] {
    const { tree, parents } = readCommit(this.repository.objects, commit);
    const base = this.treeOf(parents[0]);
    if (!base || parents.length > 1) return [];
    const entry = (id: string, path: string) => entryInTree(this.trees, id, path, []);
    return Array.from(compareTrees(this.trees, base, tree), (path) => ({
      path,
      from: entry(base, path),
      to: entry(tree, path),
    }));
  }

  entryIn(tree: string | undefined, { path, from, to }: Change): SnapshotEntry | undefined {
    return entryInTree(this.trees, tree, path, [to, from]);
  }

  /** What is left of a trace that these states of its file do not show. */
  beyond(trace: Trace, entries: readonly (SnapshotEntry | undefined)[]): Trace[] {
    if (entries.some((entry) => containsChange(this.repository.objects, entry, trace.change))) return [];
    return [entries.reduce((rest, entry) => (entry ? lackedBy(rest, this.linesOf(entry)) : rest), trace)];
  }

  /** The branches on which the turns ran come first. */
  branches(): Place[] {
    const ranOn = new Set(this.turns.map(({ projectAfter }) => projectAfter.branch));
    return Array.from(this.repository.refs.list(BRANCHES))
      .flatMap(([ref, commit]): Place[] =>
        commit ? [{ kind: "branch", name: ref.slice(BRANCHES.length), commit }] : [],
      )
      .sort((a, b) => Number(ranOn.has(b.name)) - Number(ranOn.has(a.name)));
  }

  /** A fork's worktree is detached, so work that is committed there is on no branch. */
  detachedCommits(): Place[] {
    return commitsLeftDetached(this.repository).map((commit) => ({
      kind: "commit",
      name: commit.slice(0, 12),
      commit,
    }));
  }

  /** Each place that holds some of the traces, with the paths that no place before it holds. */
  find(traces: readonly Trace[], places: readonly Place[]): WorkElsewhere[] {
    let sought = traces;
    return places.flatMap((place) => {
      if (sought.length === 0 || !this.repository.objects.has(place.commit)) return [];
      const paths = new Set(this.heldBy(place, sought).map(({ change }) => change.path));
      sought = sought.filter(({ change }) => !paths.has(change.path));
      return paths.size > 0 ? [{ kind: place.kind, name: place.name, paths: [...paths] }] : [];
    });
  }

  private heldBy({ kind, commit }: Place, traces: readonly Trace[]): Trace[] {
    const { objects } = this.repository;
    const { tree, parents, at } = readCommit(objects, commit);
    const isRecent = at >= Math.floor((this.turns[0]?.at ?? 0) / 1000) * 1000;
    // An older branch lacks a file that the turn deleted only because it never had it, and shares a line by chance.
    if (!isRecent && kind !== "branch") return [];
    if (!isRecent)
      return traces.filter(({ change }) => change.to && containsChange(objects, this.entryIn(tree, change), change));
    if (kind !== "stash") return traces.filter((trace) => this.shows(this.entryIn(tree, trace.change), trace));
    const [base, , untracked] = parents.map((parent) => this.treeOf(parent));
    return traces.filter((trace) => {
      const stashed = this.entryIn(untracked, trace.change) ?? this.entryIn(tree, trace.change);
      return stashed?.id !== this.entryIn(base, trace.change)?.id && this.shows(stashed, trace);
    });
  }

  private shows(entry: SnapshotEntry | undefined, trace: Trace): boolean {
    const [rest] = this.beyond(trace, [entry]);
    return !rest || rest.lines.size < trace.lines.size;
  }

  private linesOf(entry: SnapshotEntry | undefined): LineSet {
    return LineSet.ofTelling(entry?.type === "file" ? this.repository.objects.find(entry.id)?.content : undefined);
  }
}

/** Where git keeps those of the turns' changes that the files lack. `undoing` are all the changes, reversed. */
export function placesOfMissingWork(
  repository: Repository,
  turns: readonly TurnRecord[],
  undoing: readonly Change[],
  { needless, resolved, writes }: Plan,
): WorkElsewhere[] {
  const search = new Search(repository, turns);
  const reader = new WorktreeReader(repository);
  const absent = new Set(needless);
  const edited = new Set(resolved);
  const onDisk = new Map(writes.map(({ path, from }) => [path, from]));
  const missing = undoing.filter(touchesContent).flatMap((change) => {
    if (absent.has(change)) return [search.traceOf(reversed(change))];
    const file = edited.has(change.path) ? onDisk.get(change.path) : undefined;
    if (file?.type !== "file") return [];
    const rest = lackedBy(search.traceOf(reversed(change)), LineSet.ofTelling(reader.content(change.path, file)));
    return rest.lines.size > 0 ? [rest] : [];
  });
  if (missing.length === 0) return [];
  const head = repository.refs.head();
  // A change that was committed before the turn, or is committed here too, says nothing about another place.
  const known = [head.commit, turns[0]?.project.commit].flatMap((commit) => search.treeOf(commit) ?? []);
  const telling = missing.flatMap((trace) =>
    search.beyond(
      trace,
      known.map((tree) => search.entryIn(tree, trace.change)),
    ),
  );
  const stashes = stashCommits(repository).map(
    (commit, position): Place => ({ kind: "stash", name: `stash@{${position}}`, commit }),
  );
  const branches = search.branches().filter(({ name }) => name !== head.branch);
  return search.find(telling, [...branches, ...stashes, ...search.detachedCommits()]);
}

/** Anyone may commit during a turn. Only a shell call can write unseen, and not what another was seen to change. */
function mayBeWorkOf({ objects }: Repository, turn: TurnRecord): (change: Change) => boolean {
  const steps = selectSteps(objects, turn).flatMap((span) => span.steps);
  const marks = steps.flatMap((step) => step.marks).filter(({ mark }) => mark === "foreign" || mark === "outside");
  const others = new Set(marks.map(({ path }) => path));
  const writesAnywhere =
    steps.length === 0 || steps.some(({ namedOnly, marks }) => !namedOnly && !marks.some(({ mark }) => mark === "git"));
  return ({ path }) => writesAnywhere && !others.has(path);
}

/**
 * The branches with work that a turn committed and then left behind, which no snapshot need have seen. Work that the
 * snapshots in `having` hold is not looked for.
 */
export function branchesLeftWithWork(
  repository: Repository,
  turns: readonly TurnRecord[],
  having: readonly SnapshotView[] = [],
): WorkElsewhere[] {
  const { objects } = repository;
  const search = new Search(repository, turns);
  const left = turns.flatMap((turn) => {
    const made = turn.spans.flatMap(({ git }) => git?.made ?? []).filter((id) => objects.has(id));
    if (made.length === 0 || !turn.spans[0].hasSnapshot) return [];
    const ends = [turn.spans[0].base, lastCommitOf(turn)].map((commit) => SnapshotView.of(objects, commit));
    const snapshots = [...ends, ...having];
    const endTree = search.treeOf(turn.projectAfter.commit);
    const kept = new Set(nearestAncestors(repository, turn.projectAfter.commit, made.length));
    const changes = made.filter((id) => !kept.has(id)).flatMap((id) => search.changesIn(id));
    return changes.filter(mayBeWorkOf(repository, turn)).flatMap((change) => {
      const states = [search.entryIn(endTree, change), ...snapshots.map((view) => view.entry(change.path))];
      // Git does not keep permissions, so only the content is compared.
      const alike = states.map((entry) => entry && { ...entry, mode: (change.to ?? change.from ?? entry).mode });
      return search.beyond(search.traceOf(change), alike);
    });
  });
  return left.length > 0 ? search.find(left, [...search.branches(), ...search.detachedCommits()]) : [];
}
