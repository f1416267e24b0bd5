/** isomorphic-git, loaded only when called. It knows only SHA-1, so SHA-256 repositories use system git instead. */
import { encodeLoose } from "../objects/object";
import type { ObjectStore } from "../objects/store";

const GIT_DIR = "/objects-as-files";

/**
 * The file system that isomorphic-git sees: every object is a loose file, and what it writes stays in `scratch`.
 * Left to itself it would load a whole pack for one object, miss alternates and linked worktrees, and write in place.
 */
function objectsAsFiles(objects: ObjectStore, scratch: Map<string, Uint8Array>) {
  const fail = (code: string) => async (): Promise<never> => {
    throw Object.assign(new Error(code), { code });
  };
  const [absent, refused] = [fail("ENOENT"), fail("EPERM")];
  const readFile = async (path = "") => {
    const object = objects.find(/\/objects\/(\w\w)\/(\w+)$/.exec(path)?.slice(1).join("") ?? "");
    return object ? encodeLoose(object) : (scratch.get(path) ?? absent());
  };
  const writeFile = async (path: string, data: Uint8Array) => void scratch.set(path, data);
  const stat = async (path: string) => (path === GIT_DIR ? { isDirectory: () => true, isFile: () => false } : absent());
  const readers = { readFile, stat, lstat: stat, readlink: absent, readdir: async () => [] };
  return { promises: { ...readers, writeFile, unlink: refused, mkdir: refused, rmdir: refused, symlink: refused } };
}

export async function openIsomorphicGit(objects: ObjectStore) {
  const scratch = new Map<string, Uint8Array>();
  return {
    git: await import("isomorphic-git"),
    at: { fs: objectsAsFiles(objects, scratch), gitdir: GIT_DIR },
    scratch,
  };
}
