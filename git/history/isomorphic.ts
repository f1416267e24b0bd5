/** Loads isomorphic-git on demand. It knows only SHA-1, so callers use system git for a SHA-256 repository. */
import type { PromiseFsClient } from "isomorphic-git";
import { encodeLoose } from "../objects/object";
import type { ObjectStore } from "../objects/store";

const GIT_DIR = "/objects-as-files";

type MemoryFiles = Map<string, string>;

export interface IsomorphicGit {
  git: typeof import("isomorphic-git");
  /** The options that point a command at the repository. */
  at: { fs: PromiseFsClient; gitdir: string };
}

function failingWith(code: string): () => Promise<never> {
  return () => Promise.reject(Object.assign(new Error(code), { code }));
}

/**
 * The file system that isomorphic-git sees, in which every object is a loose file. On the real one it would load a
 * whole pack to read one object, miss alternates and linked worktrees, and write files in place.
 */
function objectsAsFiles(objects: ObjectStore, files: MemoryFiles): PromiseFsClient {
  const absent = failingWith("ENOENT");
  const refused = failingWith("EPERM");
  const readFile = async (path = "") => {
    const object = objects.find(/\/objects\/(\w\w)\/(\w+)$/.exec(path)?.slice(1).join("") ?? "");
    return object ? encodeLoose(object) : (files.get(path) ?? absent());
  };
  const stat = async (path: string) => (path === GIT_DIR ? { isDirectory: () => true, isFile: () => false } : absent());
  return {
    promises: {
      readFile,
      writeFile: refused,
      stat,
      lstat: stat,
      readlink: absent,
      readdir: async () => [],
      unlink: refused,
      mkdir: refused,
      rmdir: refused,
      symlink: refused,
    },
  };
}

/** A walk through history stops at `shallowEnds`. */
export async function openIsomorphicGit(
  objects: ObjectStore,
  shallowEnds: readonly string[] = [],
): Promise<IsomorphicGit> {
  const files: MemoryFiles = new Map([[`${GIT_DIR}/shallow`, shallowEnds.join("\n")]]);
  return {
    git: await import("isomorphic-git"),
    at: { fs: objectsAsFiles(objects, files), gitdir: GIT_DIR },
  };
}
