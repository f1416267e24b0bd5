/** What a branch of the project has committed, as far as this clone can tell. */

import { runGit } from "../base/system-git";
import { readCommit } from "../objects/commit";
import type { Repository } from "../repository/repository";
import { commitsOnlyIn, shallowEnds } from "./log";
import { resolveCommit } from "./revision";

export interface CommittedChange {
  at: number;
  /** Blob ids. An undefined side means that the file is absent. */
  from?: string;
  to?: string;
}

const RAW = ["--raw", "-z", "--no-abbrev", "--no-renames", "--no-ext-diff", "--no-color", "--no-relative"];

/** The branch's tip. A clone made for CI often has only the remote-tracking branch, such as `origin/main`. */
export function findBranch(repository: Repository, name: string): string | undefined {
  const remote = [...repository.refs.list("refs/remotes/").keys()].filter(
    (ref) => ref === `refs/remotes/${name}` || ref.split("/").slice(3).join("/") === name,
  );
  for (const ref of [`refs/heads/${name}`, `refs/remotes/origin/${name}`, ...remote]) {
    const commit = resolveCommit(repository, ref);
    if (commit) return commit;
  }
  return undefined;
}

export function defaultBranchName(repository: Repository): string | undefined {
  const named = runGit(repository, ["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"], { accept: [1, 128] });
  const names = [named.trim().replace("refs/remotes/origin/", ""), "main", "master"];
  return names.find((name) => name && findBranch(repository, name));
}

/** Every commit that `tip` has and `base` lacks, however old. */
export function commitsOfBranch(repository: Repository, tip: string, base: string | undefined): Set<string> {
  return new Set(runGit(repository, ["rev-list", tip, ...(base ? [`^${base}`] : []), "--"]).match(/\w+/g));
}

/** One change in git's `--raw -z` output, or the `@SECONDS` that we have git print before each commit's changes. */
const TIME_OR_CHANGE = /@(\d+)\0|:\d+ \d+ (\w+) (\w+) \w+\0([^\0]*)\0/g;

/** Git prints zeros for a side that is absent. */
function blobOrAbsent(id = ""): string | undefined {
  return /^0+$/.test(id) ? undefined : id;
}

/** By path, what the commits that `tip` has and `base` lacks have changed since a given time. */
export async function committedChanges(
  repository: Repository,
  tip: string,
  base: string | undefined,
  since: number,
): Promise<Map<string, CommittedChange[]>> {
  const byPath = new Map<string, CommittedChange[]>();
  const commits = await commitsOnlyIn(repository, tip, base, since);
  if (commits.length === 0) return byPath;
  const addChanges = (raw: string, committedAt = 0) => {
    let at = committedAt;
    for (const [, seconds, from, to, path] of raw.matchAll(TIME_OR_CHANGE)) {
      if (path === undefined) at = Number(seconds) * 1000;
      else byPath.set(path, [...(byPath.get(path) ?? []), { at, from: blobOrAbsent(from), to: blobOrAbsent(to) }]);
    }
  };
  // The commit at which a shallow clone ends seems to add every file, so it is compared with the base instead.
  const ends = base ? shallowEnds(repository) : [];
  // System git compares the trees, since isomorphic-git refuses some names that git allows.
  const log = ["-c", `log.showRoot=${ends.length === 0}`, "log", "--no-show-signature", "--format=@%ct"];
  const input = `${commits.join("\n")}\n`;
  addChanges(runGit(repository, [...log, ...RAW, "--no-walk=unsorted", "--stdin", "--"], { input }));
  for (const end of commits.filter((id) => ends.includes(id))) {
    const raw = runGit(repository, ["diff-tree", "-r", ...RAW, `${base}`, end]);
    addChanges(raw, readCommit(repository.objects, end).at);
  }
  return byPath;
}
