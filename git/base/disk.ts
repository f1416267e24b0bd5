import {
  closeSync,
  constants,
  type Dirent,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  type PathLike,
  readdirSync,
  readFileSync,
  rmdirSync,
  type Stats,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { platform } from "../platform/current";
import { basename, dirname, join, ownPath, realPathBytes, resolve } from "../platform/paths";
import { errno, isAbsent, isDenied } from "./errors";
import { giveToFolderOwner } from "./ownership";
import { decodeName, forSystem, fromByteString, toByteString } from "./paths";

/** Opens what is at the path itself: never a link's target, and never waiting on a pipe. */
export const READ_IN_PLACE = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

function unlessAbsent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw error;
  }
}

export function lstatIfPresent(path: PathLike): Stats | undefined {
  return unlessAbsent(() => lstatSync(forSystem(path), { throwIfNoEntry: false }));
}

/** A regular file's content. A folder, pipe or device counts as absent. */
export function readIfPresent(path: PathLike): Buffer | undefined {
  // Absence is the common case, and a failed stat is far cheaper than a thrown error.
  const stat = lstatIfPresent(path);
  if (stat?.isFile()) return unlessAbsent(() => readFileSync(forSystem(path)));
  if (!stat?.isSymbolicLink()) return undefined;
  const fd = unlessAbsent(() => openSync(forSystem(path), constants.O_RDONLY | constants.O_NONBLOCK));
  if (fd === undefined) return undefined;
  try {
    return fstatSync(fd).isFile() ? readFileSync(fd) : undefined;
  } finally {
    closeSync(fd);
  }
}

/** For config and ignore files. Like git, this treats one that cannot be opened as absent. */
export function readIfReadable(path: PathLike): Buffer | undefined {
  try {
    return readIfPresent(path);
  } catch (error) {
    if (isDenied(error)) return undefined;
    throw error;
  }
}

export function listIfPresent(folder: PathLike): string[] {
  return unlessAbsent(() => readdirSync(folder)) ?? [];
}

export function entriesIfPresent(folder: PathLike): Dirent[] {
  return unlessAbsent(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}

/** A folder's entries, each with its name as a byte string. */
export function entriesOf(folder: PathLike): { bytes: string; entry: Dirent }[] {
  return readdirSync(folder, { withFileTypes: true, encoding: platform.nameEncoding }).map((entry) => ({
    bytes: platform.nameEncoding === "latin1" ? entry.name : toByteString(entry.name),
    entry,
  }));
}

export function namesIn(folder: PathLike): string[] {
  return entriesOf(folder).map(({ bytes }) => fromByteString(bytes));
}

export function removeIfPresent(path: PathLike): void {
  unlessAbsent(() => platform.outwaitHolders(() => unlinkSync(path)));
}

export function removeIfEmpty(folder: string): void {
  if (listIfPresent(folder).length === 0) unlessAbsent(() => platform.outwaitHolders(() => rmdirSync(folder)));
}

/** Removes `folder` and those above it, up to but not `root`, for as long as they are empty or gone. */
export function removeEmptyFolders(folder: string, root: string): void {
  for (let next = folder; next.startsWith(`${root}/`); next = dirname(next)) removeIfEmpty(next);
}

/** Makes a folder and those above it, where they are missing. Under root, each goes to its parent's owner. */
export function makeFolders(path: string, mode?: number): void {
  const first = mkdirSync(path, { recursive: true, mode });
  if (first === undefined) return;
  const made = [resolve(path)];
  for (let folder = dirname(resolve(path)); folder.length >= resolve(first).length; folder = dirname(folder))
    made.unshift(folder);
  try {
    for (const folder of made) giveToFolderOwner(folder);
  } catch (error) {
    for (const folder of made.reverse()) rmdirSync(folder);
    throw error;
  }
}

/**
 * Runs `create`, making the folder of `path` first if that turns out to be missing. Create every lasting file through
 * this: under root, it gives the file to its folder's owner.
 */
export function inFolderOf<T>(path: string, create: () => T): T {
  // `git gc` removes empty folders, so the one just made may be gone again.
  for (let attempt = 0; ; attempt++) {
    try {
      const created = create();
      giveToFolderOwner(path);
      return created;
    } catch (error) {
      if (errno(error) !== "ENOENT" || attempt === 3) throw error;
      makeFolders(dirname(path));
    }
  }
}

/** Replaces a file whole, so that a reader sees the old content or the new. */
export function replaceFile(path: string, content: string | Uint8Array, mode = 0o666): void {
  const temporary = path + UNFINISHED;
  try {
    inFolderOf(temporary, () => writeFileSync(temporary, content, { mode }));
    platform.rename(temporary, path);
  } catch (error) {
    removeIfPresent(temporary);
    throw error;
  }
}

/** An absolute path with all links resolved. It has to exist. */
export function realPath(path: string): string {
  return decodeName(realPathBytes(forSystem<string>(path)));
}

/** An absolute path with links resolved as far as it exists. */
export function resolveLinks(path: string): string {
  try {
    return realPath(path);
  } catch {
    return ownPath(path) === dirname(path) ? ownPath(path) : join(resolveLinks(dirname(path)), basename(path));
  }
}

/** What `replaceFile` adds to a name while it writes. */
const UNFINISHED = ".mendcode-tmp";

/** The path that a file will have, if it is one that `replaceFile` has not finished. */
export function finishedPath(path: string): string {
  return path.endsWith(UNFINISHED) ? path.slice(0, -UNFINISHED.length) : path;
}
