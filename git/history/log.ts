/** Walks over the project's commit history. */

import { runGit } from "../base/system-git";
import type { Repository } from "../repository/repository";
import { openIsomorphicGit } from "./isomorphic";

export interface LogEntry {
  id: string;
  subject: string;
}

/** The commits on the first-parent line of `tip` after `base`, newest first. Undefined if `base` is not among the nearest. */
export async function commitsSince(
  repository: Repository,
  tip: string,
  base: string | undefined,
  limit = 50,
): Promise<LogEntry[] | undefined> {
  const entries: LogEntry[] = [];
  for await (const entry of firstParents(repository, tip, limit + 1)) {
    if (entry.id === base) return entries;
    entries.push(entry);
  }
  return base === undefined && entries.length <= limit ? entries : undefined;
}

/** Ends early where a shallow clone does. */
async function* firstParents(repository: Repository, tip: string, limit: number): AsyncGenerator<LogEntry> {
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
