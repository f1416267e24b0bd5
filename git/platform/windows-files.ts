/** On Windows a file cannot be replaced or removed while another program, such as a virus scanner, has it open. */

import {
  chmodSync,
  lstatSync,
  type PathLike,
  readdirSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  symlinkSync,
  unlinkSync,
} from "node:fs";
import type { TryLock } from "./interface";
import { bindLibc } from "./libc";
import { windowsPaths } from "./windows-paths";

const PATIENCE_MS = 2000;

/** Windows gives the same codes for a file that is held open and for one that may not be touched. */
function mayBeHeldOpen(error: unknown): boolean {
  return ["EPERM", "EACCES", "EBUSY"].includes((error as NodeJS.ErrnoException).code ?? "");
}

export function outwaitHolders(change: () => void): void {
  const deadline = performance.now() + PATIENCE_MS;
  for (let pauseMs = 1; ; pauseMs = Math.min(pauseMs * 2, 100)) {
    try {
      change();
      return;
    } catch (error) {
      if (!mayBeHeldOpen(error)) throw error;
      if (performance.now() >= deadline) throw Object.assign(error as Error, { mayBeHeldOpen: true });
    }
    Bun.sleepSync(pauseMs);
  }
}

/** Also replaces a read-only file, as POSIX does. */
export function rename(from: PathLike, to: PathLike): void {
  const old = lstatSync(to, { throwIfNoEntry: false });
  const isReadOnly = old?.isFile() === true && !(old.mode & 0o200);
  if (isReadOnly) chmodSync(to, 0o666);
  try {
    outwaitHolders(() => renameSync(from, to));
  } catch (error) {
    if (isReadOnly) chmodSync(to, 0o444);
    throw error;
  }
}

export function readLink(path: PathLike): Buffer {
  return Buffer.from(windowsPaths.ownPath(readlinkSync(path)));
}

/** Most users may make no link, but anyone may make a junction to a folder's full path, as npm does. */
export function makeLink(target: string | Buffer, path: PathLike): void {
  const native = windowsPaths.nativePath(target.toString());
  const isJunction = /^[A-Z]:\\/i.test(native) && !lstatSync(native, { throwIfNoEntry: false })?.isFile();
  symlinkSync(native, path, isJunction ? "junction" : undefined);
}

/** Each file gets its own patience. `lstat` takes a junction for a link, so none is followed. */
export function removeTree(path: string | Buffer): void {
  const isFolder = lstatSync(path, { throwIfNoEntry: false })?.isDirectory();
  try {
    for (const name of isFolder ? readdirSync(path) : []) removeTree(`${path}/${name}`);
    outwaitHolders(() => (isFolder ? rmdirSync : unlinkSync)(path));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
  }
}

const EXCLUSIVE_AT_ONCE = 3;

function bindLockFile(): TryLock | undefined {
  const runtime = bindLibc([process.execPath], { uv_get_osfhandle: { args: ["i32"], returns: "u64" } });
  const kernel = bindLibc(["kernel32.dll"], {
    LockFileEx: { args: ["u64", "u32", "u32", "u32", "u32", "ptr"], returns: "i32" },
  });
  if (!runtime || !kernel) return undefined;
  // An `OVERLAPPED` of zeros locks from the file's first byte, which need not exist.
  return (fd) => kernel.LockFileEx(runtime.uv_get_osfhandle(fd), EXCLUSIVE_AT_ONCE, 0, 1, 0, new Uint8Array(32)) !== 0;
}

let tryLock: TryLock | undefined;

export function bindFileLock(): TryLock | undefined {
  tryLock ??= bindLockFile();
  return tryLock;
}
