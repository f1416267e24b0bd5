/** Walks over the user's own commits: by isomorphic-git, or by system git in a repository that it cannot read. */
import { readIfPresent } from "../base/disk";
import { runGit } from "../base/system-git";
import { readCommit } from "../objects/commit";
import type { Repository } from "../repository/repository";
import { openIsomorphicGit } from "./isomorphic";

export interface LoggedCommit {
  id: string;
  subject: string;
}

/** The commits at which a shallow clone's history ends. */
export function shallowEnds({ location }: Repository): string[] {
  return readIfPresent(`${location.commonDir}/shallow`)?.toString().match(/\w+/g) ?? [];
}

/**
 * The commits on the first-parent line of `tip` after `base`, newest first.
 * Undefined if `base` is not reached within `limit` commits.
 */
export async function commitsSince(
  repository: Repository,
  tip: string,
  base: string | undefined,
  limit = 50,
): Promise<LoggedCommit[] | undefined> {
  const entries: LoggedCommit[] = [];
  for await (const entry of firstParents(repository, tip, limit + 1)) {
    if (entry.id === base) return entries;
    entries.push(entry);
  }
  return base === undefined && entries.length <= limit ? entries : undefined;
}

/** Ends early where a shallow clone does. */
async function* firstParents(repository: Repository, tip: string, limit: number): AsyncGenerator<LoggedCommit> {
  const { objects } = repository;
  if (objects.hashName !== "sha1") {
    if (!objects.has(tip)) return;
    const log = runGit(repository, ["rev-list", "--first-parent", `--max-count=${limit}`, "--format=%s", tip]);
    for (const [, id = "", subject = ""] of log.matchAll(/^commit (\w+)\n(.*)/gm)) yield { id, subject };
    return;
  }
  const { git, at } = await openIsomorphicGit(objects);
  let id: string | undefined = tip;
  for (let count = 0; id && count < limit && objects.has(id); count++) {
    const { commit }: Awaited<ReturnType<typeof git.readCommit>> = await git.readCommit({ ...at, oid: id });
    yield { id, subject: commit.message.split("\n", 1)[0] ?? "" };
    id = commit.parent[0];
  }
}

/** `tip`, then the parents of each of the first `depth` commits on its first-parent line, as far as they are here. */
export function nearestAncestors({ objects }: Repository, tip: string | undefined, depth: number): string[] {
  const found = tip ? [tip] : [];
  for (let id = tip, count = 0; id && count < depth && objects.has(id); count++) {
    const { parents } = readCommit(objects, id);
    found.push(...parents);
    id = parents[0];
  }
  return found.filter((id) => objects.has(id));
}

/** `git replace` and grafts give commits other parents, and isomorphic-git reads neither. */
function hasReplacedHistory({ refs, location }: Repository): boolean {
  return refs.list("refs/replace/").size > 0 || readIfPresent(`${location.commonDir}/info/grafts`) !== undefined;
}

/** How far past its first old commit the base is checked for newer ones. Git's own walk looks five commits further. */
const LOOK_AHEAD = 20;

/** The commits that `tip` has and `base` lacks, made at or after `since` (epoch milliseconds). Newest first. */
export async function commitsOnlyIn(
  repository: Repository,
  tip: string,
  base: string | undefined,
  since: number,
): Promise<string[]> {
  const firstSecond = Math.floor(since / 1000);
  const askSystemGit = () => {
    const range = base ? [tip, `^${base}`] : [tip];
    return runGit(repository, ["rev-list", `--max-age=${firstSecond}`, ...range, "--"]).match(/\w+/g) ?? [];
  };
  if (repository.objects.hashName !== "sha1" || hasReplacedHistory(repository)) return askSystemGit();

  const { git, at } = await openIsomorphicGit(repository.objects, shallowEnds(repository));
  // isomorphic-git leaves out the second that it is given.
  const after = new Date((firstSecond - 1) * 1000);
  const recentCommits = async (ref: string) => (await git.log({ ...at, ref, since: after })).map(({ oid }) => oid);
  try {
    const inBase = new Set(base ? await recentCommits(base) : []);
    // A backdated commit, as `git am --committer-date-is-author-date` makes, ends that walk above recent ones.
    const further = base ? await git.log({ ...at, ref: base, depth: inBase.size + LOOK_AHEAD }) : [];
    if (further.some(({ oid, commit }) => commit.committer.timestamp >= firstSecond && !inBase.has(oid)))
      return askSystemGit();
    return (await recentCommits(tip)).filter((id) => !inBase.has(id));
  } catch {
    // A commit is missing or oddly formed. Git reads the odd ones, and names the missing ones in its error.
    return askSystemGit();
  }
}
