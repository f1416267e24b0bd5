import { openIsomorphicGit } from "../isomorphic";
import type { Repository } from "../repository";
import { runGit } from "../system-git";

/** The newest commits that both of these descend from. */
export async function mergeBases(repository: Repository, a: string, b: string): Promise<string[]> {
  if (a === b) return [a];
  if (repository.objects.hashName !== "sha1") {
    return runGit(repository, ["merge-base", "--all", a, b], { accept: [1] }).match(/\w+/g) ?? [];
  }
  const { git, at } = await openIsomorphicGit(repository.objects);
  return git.findMergeBase({ ...at, oids: [a, b] });
}

export async function isAncestor(repository: Repository, ancestor: string, commit: string): Promise<boolean> {
  return (await mergeBases(repository, ancestor, commit)).includes(ancestor);
}
