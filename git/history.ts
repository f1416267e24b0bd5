/**
 * Walks over commit history, by isomorphic-git. It is loaded only here and only when called, and it sees
 * the repository through `objectsAsFiles` alone. It knows only SHA-1, so SHA-256 repositories use system git.
 */
import { encodeLoose } from "./objects/object";
import type { ObjectStore } from "./objects/store";
import type { Repository } from "./repository";
import { runGit } from "./system-git";

const GIT_DIR = "/objects-as-files";

/**
 * A read-only file system in which every object is a loose file. Left to itself isomorphic-git would load
 * a whole pack for one object, miss alternates and linked worktrees, and write without atomicity.
 */
function objectsAsFiles(objects: ObjectStore) {
  const fail = (code: string) => async (): Promise<never> => {
    throw Object.assign(new Error(code), { code });
  };
  const [absent, readOnly] = [fail("ENOENT"), fail("EROFS")];
  const readFile = async (path = "") => {
    const object = objects.find(/\/objects\/(\w\w)\/(\w+)$/.exec(path)?.slice(1).join("") ?? "");
    return object ? encodeLoose(object) : absent();
  };
  const stat = async (path: string) => (path === GIT_DIR ? { isDirectory: () => true, isFile: () => false } : absent());
  const readers = { readFile, stat, lstat: stat, readlink: absent, readdir: async () => [] };
  return {
    promises: {
      ...readers,
      writeFile: readOnly,
      unlink: readOnly,
      mkdir: readOnly,
      rmdir: readOnly,
      symlink: readOnly,
    },
  };
}

export async function openIsomorphicGit(objects: ObjectStore) {
  return { git: await import("isomorphic-git"), at: { fs: objectsAsFiles(objects), gitdir: GIT_DIR } };
}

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
