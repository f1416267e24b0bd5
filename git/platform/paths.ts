/**
 * Paths of the system, in place of `node:path`. Inside mendcode a path has forward slashes on every system, as in git:
 * `C:/Users/me/shop`. A path from outside, such as an agent's, goes through `ownPath` or `resolve` first.
 */
import { realpathSync } from "node:fs";
import { posix } from "node:path";
import type { SystemPaths } from "./interface";
import { windowsPaths } from "./windows-paths";

const posixPaths: SystemPaths = {
  resolve: posix.resolve,
  join: posix.join,
  dirname: posix.dirname,
  basename: posix.basename,
  extname: posix.extname,
  relative: posix.relative,
  isAbsolute: posix.isAbsolute,
  ownPath: (path) => path,
  nativePath: (path) => path,
  isSamePath: (a, b) => a === b,
  realPathBytes: (path) => realpathSync(path, "buffer"),
  whyUnusable: () => undefined,
};

export const {
  resolve,
  join,
  dirname,
  basename,
  extname,
  relative,
  isAbsolute,
  ownPath,
  nativePath,
  isSamePath,
  realPathBytes,
  whyUnusable,
}: SystemPaths = process.platform === "win32" ? windowsPaths : posixPaths;

/** The running binary, as hooks and settings name it. */
export const OWN_PROGRAM: string = ownPath(process.execPath);

/** Whether a result of `relative` leads out of its folder. One on another drive is absolute. */
export function leadsOutside(path: string): boolean {
  return path === ".." || path.startsWith("../") || isAbsolute(path);
}

/** Whether an absolute path, as any program may have spelt it, is `folder` or lies below it. */
export function liesIn(path: string, folder: string): boolean {
  return isSamePath(`${ownPath(path)}/`.slice(0, folder.length + 1), `${folder}/`);
}
