import { closeSync, openSync, readSync, unlinkSync } from "node:fs";
import { inFolderOf } from "../base/disk";
import { runGit } from "../base/system-git";
import { readCommit } from "../objects/commit";
import type { ObjectStore } from "../objects/store";
import { FOLDER, readTree, SUBMODULE } from "../objects/tree";
import type { Repository } from "../repository/repository";
import { eachLocalId, localPacks, looseIds } from "./inventory";

const OUR_COMMIT = /^(?:tree \w+\n)(?:parent \w+\n)*author .*\ncommitter mendcode <mendcode@localhost> /;

const LIST_OBJECTS = ["--no-replace-objects", "rev-list", "--objects", "--missing=allow-any"];
const GIT_ROOTS = ["--all", "--reflog", "--indexed-objects"];
const CHUNK_BYTES = 1 << 20;

/** Takes the objects that a walk finds, each with a path. A Map keeps the paths, and an `IdSet` saves the memory. */
export interface FoundObjects {
  has(id: string): boolean;
  set(id: string, path: string): void;
}

function addListed(output: string, found: FoundObjects): void {
  for (const [, id = "", path = ""] of output.matchAll(/^([0-9a-f]{40,64})(?: (.*))?$/gm)) found.set(id, path);
}

function listObjects(repository: Repository, revisions: readonly string[], input: string): Map<string, string> {
  const found = new Map<string, string>();
  addListed(runGit(repository.history, [...LIST_OBJECTS, ...revisions, "--stdin"], { input }), found);
  return found;
}

/** The list has a line for each of the user's objects too, so it goes through a file that has no name. */
function addAllThatGitKeeps(repository: Repository, found: FoundObjects): void {
  const path = `${repository.cacheDir}/walk-${process.pid}`;
  const outputFd = inFolderOf(path, () => openSync(path, "w+"));
  try {
    unlinkSync(path);
    runGit(repository.history, [...LIST_OBJECTS, ...GIT_ROOTS], { outputFd });
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    for (let at = 0; ; ) {
      const lines = chunk.subarray(0, readSync(outputFd, chunk, 0, CHUNK_BYTES, at));
      if (lines.length === 0) return;
      const length = lines.lastIndexOf("\n") + 1 || lines.length;
      addListed(lines.toString("utf8", 0, length), found);
      at += length;
    }
  } finally {
    closeSync(outputFd);
  }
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
function addRemains(objects: ObjectStore, roots: string[], found: FoundObjects, known = found): void {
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

export interface Reachability<Found> {
  /**
   * All that git itself would keep (refs, reflogs, every worktree's HEAD and index), and every other commit or tag
   * of the user's: a dropped stash, an autostash, a fetched commit, what a graft hides.
   */
  needed: Found;
  /** Our own commits that no ref holds, as a preview or a crash leaves them, and the objects that only they lead to. */
  abandoned: Map<string, string>;
}

/** The commits and tags among `ids`, by who made them. */
export function commitsAmong(repository: Repository, ids: Iterable<string>): { ours?: string[]; users?: string[] } {
  const types = runGit(repository.history, ["--no-replace-objects", "cat-file", "--batch-check"], {
    input: asLines(ids),
  });
  return Object.groupBy(types.match(/^\w+(?= (?:commit|tag) )/gm) ?? [], (id) =>
    OUR_COMMIT.test(repository.objects.find(id)?.content.toString() ?? "") ? "ours" : "users",
  );
}

/** Fills `needed`. `counts` picks the commits that are to be listed as abandoned, less what the others lead to. */
export function reachability<Found extends FoundObjects>(
  repository: Repository,
  needed: Found,
  counts: (commit: string) => boolean = () => true,
): Reachability<Found> {
  const { objects } = repository;
  addAllThatGitKeeps(repository, needed);
  const unreached = new Set(eachLocalId(objects).filter((id) => !needed.has(id)));
  const { ours = [], users = [] } = commitsAmong(repository, unreached);
  addRemains(objects, users, needed);
  const { counted = [], spared = [] } = Object.groupBy(ours, (commit) => (counts(commit) ? "counted" : "spared"));
  const abandoned = new Map<string, string>();
  addRemains(objects, counted, abandoned, needed);
  const ofSpared = new Map<string, string>();
  if (abandoned.size > 0) addRemains(objects, spared, ofSpared, needed);
  for (const id of ofSpared.keys()) abandoned.delete(id);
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
export function neededSince(repository: Repository, baseline: Baseline, needed: FoundObjects): Map<string, string> {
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
