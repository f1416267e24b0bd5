import { runGit } from "../base/system-git";
import { readCommit } from "../objects/commit";
import type { ObjectStore } from "../objects/store";
import { FOLDER, readTree } from "../objects/tree";
import type { Repository } from "../repository/repository";
import { localIds } from "./inventory";

const SUBMODULE = "160000";
const OUR_COMMIT = /^(?:tree \w+\n)(?:parent \w+\n)*author .*\ncommitter mendcode <mendcode@localhost> /;

function listObjects(repository: Repository, revisions: readonly string[], input = ""): Map<string, string> {
  const args = ["--no-replace-objects", "rev-list", "--objects", "--missing=allow-any", ...revisions, "--stdin"];
  const lines = runGit(repository, args, { input }).matchAll(/^([0-9a-f]{40,64})(?: (.*))?$/gm);
  return new Map(Array.from(lines, ([, id = "", path = ""]) => [id, path]));
}

function asLines(ids: Iterable<string>): string {
  return Array.from(ids, (id) => `${id}\n`).join("");
}

/** The objects that these commits lead to, each with a path under which it was seen. */
export function reachableFrom(repository: Repository, commits: Iterable<string>): Map<string, string> {
  return listObjects(repository, [], asLines(commits));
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

export function reachability(repository: Repository): Reachability {
  const { objects } = repository;
  const needed = listObjects(repository, ["--all", "--reflog", "--indexed-objects"]);
  const input = asLines([...localIds(objects)].filter((id) => !needed.has(id)));
  const types = runGit(repository, ["--no-replace-objects", "cat-file", "--batch-check"], { input });
  const { ours = [], users = [] } = Object.groupBy(types.match(/^\w+(?= (?:commit|tag) )/gm) ?? [], (id) =>
    OUR_COMMIT.test(objects.find(id)?.content.toString() ?? "") ? "ours" : "users",
  );
  addRemains(objects, users, needed);
  const abandoned = new Map<string, string>();
  addRemains(objects, ours, abandoned, needed);
  return { needed, abandoned };
}
