import { closeSync, fstatSync, openSync, type PathLike, readSync } from "node:fs";
import { READ_IN_PLACE } from "../base/disk";
import { type HashName, objectHeader } from "../objects/object";
import { platform } from "../platform/current";

const CHUNK_BYTES = 1 << 20;

function withFile<T>(path: PathLike, use: (fd: number, size: number) => T | undefined): T | undefined {
  const fd = openSync(path, READ_IN_PLACE);
  try {
    const stat = fstatSync(fd);
    return stat.isFile() ? use(fd, stat.size) : undefined;
  } finally {
    closeSync(fd);
  }
}

/** A file's bytes or a link's target. Undefined if what is there now is larger than `limit`, or no file. */
export function readContent(path: PathLike, isLink: boolean, limit: number): Buffer | undefined {
  if (isLink) return platform.readLink(path);
  return withFile(path, (fd, size) => {
    if (size > limit) return undefined;
    const content = Buffer.allocUnsafe(size);
    let filled = 0;
    for (let read = -1; filled < size && read !== 0; filled += read)
      read = readSync(fd, content, filled, size - filled, filled);
    return content.subarray(0, filled);
  });
}

/** The blob id of a file of any size, in constant memory. */
export function hashFile(path: PathLike, hashName: HashName): string | undefined {
  return withFile(path, (fd, size) => {
    const hasher = new Bun.CryptoHasher(hashName).update(objectHeader("blob", size));
    const chunk = Buffer.allocUnsafe(Math.min(size + 1, CHUNK_BYTES));
    for (let read = readSync(fd, chunk); read > 0; read = readSync(fd, chunk)) hasher.update(chunk.subarray(0, read));
    return hasher.digest("hex");
  });
}
