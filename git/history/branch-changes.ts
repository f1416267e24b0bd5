/** What a branch of the project has committed, as far as this clone can tell. */
import { readIfPresent } from "../base/disk";
import { runGit } from "../base/system-git";
import { readCommit } from "../objects/commit";
import type { Repository } from "../repository/repository";
import { resolveCommit } from "./revision";

export interface CommittedChange {
  at: number;
  /** Blobs. An undefined side is absent. */
  from?: string;
  to?: string;
}

const RAW = ["--raw", "-z", "--no-abbrev", "--no-renames", "--no-ext-diff", "--no-color", "--no-relative"];

/** A clone made for CI often has a branch only as a remote's. */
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

/** The commits at which a shallow clone's history ends. */
export function shallowEnds({ location }: Repository): string[] {
  return readIfPresent(`${location.commonDir}/shallow`)?.toString().match(/\w+/g) ?? [];
}

/** By path, what the commits of `tip` that `base` lacks have changed since a given time. */
export function committedChanges(
  repository: Repository,
  tip: string,
  base: string | undefined,
  since: number,
): Map<string, CommittedChange[]> {
  const byPath = new Map<string, CommittedChange[]>();
  const note = (raw: string, startAt: number) => {
    let at = startAt;
    for (const [, seconds, from, to, path] of raw.matchAll(/@(\d+)\0|:\d+ \d+ (\w+) (\w+) \w+\0([^\0]*)\0/g)) {
      const blob = (id = "") => (/^0+$/.test(id) ? undefined : id);
      if (path === undefined) at = Number(seconds) * 1000;
      else byPath.set(path, [...(byPath.get(path) ?? []), { at, from: blob(from), to: blob(to) }]);
    }
  };
  const range = [tip, ...(base ? [`^${base}`] : []), `--max-age=${Math.floor(since / 1000)}`];
  // Where a shallow clone ends, a commit seems to add every file. Its difference from the base says more.
  const ends = base ? shallowEnds(repository) : [];
  const log = ["-c", `log.showRoot=${ends.length === 0}`, "log", "--no-show-signature", "--format=@%ct"];
  note(runGit(repository, [...log, ...RAW, ...range, "--"]), 0);
  const own = ends.length > 0 ? runGit(repository, ["rev-list", ...range, "--"]).split("\n") : [];
  for (const end of own.filter((id) => ends.includes(id)))
    note(runGit(repository, ["diff-tree", "-r", ...RAW, `${base}`, end]), readCommit(repository.objects, end).at);
  return byPath;
}
