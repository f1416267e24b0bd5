import type { Repository } from "../repository";
import { runGit } from "../system-git";

function listObjects(repository: Repository, revisions: readonly string[], input = ""): Map<string, string> {
  const args = ["--no-replace-objects", "rev-list", "--objects", "--missing=allow-any", ...revisions, "--stdin"];
  const lines = runGit(repository, args, { input }).matchAll(/^([0-9a-f]{40,64})(?: (.*))?$/gm);
  return new Map(Array.from(lines, ([, id = "", path = ""]) => [id, path]));
}

/** The objects that these commits lead to, each with a path under which it was seen. */
export function reachableFrom(repository: Repository, commits: Iterable<string>): Map<string, string> {
  return listObjects(repository, [], Array.from(commits, (id) => `${id}\n`).join(""));
}

/** All that git itself would keep: refs, reflogs, and the HEAD and index of every worktree. */
export function reachableObjects(repository: Repository): Map<string, string> {
  return listObjects(repository, ["--all", "--reflog", "--indexed-objects"]);
}
