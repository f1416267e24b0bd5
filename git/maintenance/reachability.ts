import { runGit } from "../base/system-git";
import { readCommit } from "../objects/commit";
import type { ObjectStore } from "../objects/store";
import { FOLDER, readTree } from "../objects/tree";
import type { Repository } from "../repository/repository";
import { localIds, localPacks, looseIds } from "./inventory";

const SUBMODULE = "160000";
const OUR_COMMIT = /^(?:tree \w+\n)(?:parent \w+\n)*author .*\ncommitter mendcode <mendcode@localhost> /;

function listObjects(repository: Repository, revisions: readonly string[], input = ""): Map<string, string> {
  const args = ["--no-replace-objects", "rev-list", "--objects", "--missing=allow-any", ...revisions, "--stdin"];
  const lines = runGit(repository.history, args, { input }).matchAll(/^([0-9a-f]{40,64})(?: (.*))?$/gm);
  return new Map(Array.from(lines, ([, id = "", path = ""]) => [id, path]));
}

function asLines(ids: Iterable<string>): string {
  return Array.from(ids, (id) => `${id}\n`).join("");
}

function asExclusions(ids: Iterable<string>): string {
  return Array.from(ids, (id) => `^${id}\n`).join("");
}

/**
 * The objects that these commits lead to, each with a path under which it was seen. The walk stops at the commits in
 * `known`, though it may list some of what those lead to.
 */
export function reachableFrom(
  repository: Repository,
  commits: Iterable<string>,
  known: Iterable<string> = [],
): Map<string, string> {
  return listObjects(repository, [], asLines(commits) + asExclusions(known));
}

/** Adds to `found` what `roots` lead to and is not `known`. Unlike git's walk, this tolerates pruned objects. */
function addRemains(objects: ObjectStore, roots: string[], found: Map<string, string>, known = found): void {
  const queue = roots.map((id) => ({ id, path: "", isBlob: false }));
  for (let next = queue.pop(); next; next = queue.pop()) {
    const { id, path, isBlob } = next;
    if (found.has(id) || known.has(id)) continue;
    found.set(id, path);
    const object = isBlob ? undefined : objects.find(id);
    if (object?.type === "tree") {
      for (const [name, { mode, id: child }] of readTree(objects, id)) {
        if (mode !== SUBMODULE)
          queue.push({ id: child, path: path ? `${path}/${name}` : name, isBlob: mode !== FOLDER });
      }
    } else if (object?.type === "commit") {
      const { tree, parents } = readCommit(objects, id);
      for (const child of [tree, ...parents]) queue.push({ id: child, path: "", isBlob: false });
    } else if (object?.type === "tag") {
      queue.push({ id: /^object (\w+)/.exec(object.content.toString())?.[1] ?? "", path: "", isBlob: false });
    }
  }
}

export interface Reachability {
  /**
   * All that git itself would keep (refs, reflogs, every worktree's HEAD and index), and every other commit or tag
   * of the user's: a dropped stash, an autostash, a fetched commit, what a graft hides.
   */
  needed: Map<string, string>;
  /** Our own commits that no ref holds, as a preview or a crash leaves them, and the objects that only they lead to. */
  abandoned: Map<string, string>;
}

const GIT_ROOTS = ["--all", "--reflog", "--indexed-objects"];

/** The commits and tags among `ids`, by who made them. */
function commitsAmong(repository: Repository, ids: Iterable<string>): { ours?: string[]; users?: string[] } {
  const types = runGit(repository.history, ["--no-replace-objects", "cat-file", "--batch-check"], {
    input: asLines(ids),
  });
  return Object.groupBy(types.match(/^\w+(?= (?:commit|tag) )/gm) ?? [], (id) =>
    OUR_COMMIT.test(repository.objects.find(id)?.content.toString() ?? "") ? "ours" : "users",
  );
}

/** `counts` picks the commits that are to be listed as abandoned. */
export function reachability(repository: Repository, counts: (commit: string) => boolean = () => true): Reachability {
  const { objects } = repository;
  const needed = listObjects(repository, GIT_ROOTS);
  const unreached = [...localIds(objects)].filter((id) => !needed.has(id));
  const { ours = [], users = [] } = commitsAmong(repository, unreached);
  addRemains(objects, users, needed);
  const abandoned = new Map<string, string>();
  addRemains(objects, ours.filter(counts), abandoned, needed);
  return { needed, abandoned };
}

/** What the repository held just before `reachability` ran. */
export interface Baseline {
  tips: string[];
  loose: Set<string>;
  packs: Set<string>;
}

/** The commits that a ref, a reflog or a worktree's HEAD names. */
export function namedCommits(repository: Repository): string[] {
  return (
    runGit(repository.history, ["--no-replace-objects", "rev-list", "--no-walk", "--all", "--reflog"]).match(/\w+/g) ??
    []
  );
}

export function takeBaseline(repository: Repository): Baseline {
  const { objects } = repository;
  return {
    tips: namedCommits(repository),
    loose: new Set(looseIds(objects)),
    packs: new Set(localPacks(objects).map(({ path }) => path)),
  };
}

/** What has come to be needed since the baseline, beyond `needed`. It costs what has changed, not what there is. */
export function neededSince(
  repository: Repository,
  baseline: Baseline,
  needed: Map<string, string>,
): Map<string, string> {
  const { objects } = repository;
  // A tip that was gone again before `reachability` ran has not been walked.
  const walked = baseline.tips.filter((id) => needed.has(id) && objects.has(id));
  const found = listObjects(repository, GIT_ROOTS, asExclusions(walked));
  const arrived = [
    ...looseIds(objects).filter((id) => !baseline.loose.has(id)),
    ...localPacks(objects).flatMap(({ path, index }) => (baseline.packs.has(path) ? [] : [...index.ids()])),
  ].filter((id) => !needed.has(id) && !found.has(id));
  addRemains(objects, commitsAmong(repository, arrived).users ?? [], found, needed);
  return found;
}
