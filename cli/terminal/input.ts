import { closeSync, openSync, readSync } from "node:fs";
import { UserError } from "../../core/base/errors";
import { errno } from "../../git/base/errors";

const CHUNK_BYTES = 64 << 10;

function readChunk(fd: number): Buffer {
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  for (;;) {
    try {
      return chunk.subarray(0, readSync(fd, chunk, 0, CHUNK_BYTES, null));
    } catch (error) {
      // A pipe may have been left non-blocking by the program that writes it.
      if (errno(error) !== "EAGAIN") throw error;
      Bun.sleepSync(1);
    }
  }
}

/** All of a file or of stdin, of which `start` has been read. Reading stops as soon as it is over the limit. */
export function readInput(file: string | undefined, maxKiB: number, hint: string, start?: Uint8Array): Buffer {
  const fd = file === undefined ? 0 : openSync(file, "r");
  try {
    const chunks = start ? [start] : [];
    let total = start?.length ?? 0;
    for (let chunk = readChunk(fd); chunk.length > 0; chunk = readChunk(fd)) {
      total += chunk.length;
      if (total > maxKiB * 1024)
        throw new UserError("too_large", `${file ?? "The input"} is over ${maxKiB} KiB.`, hint);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  } finally {
    if (file !== undefined) closeSync(fd);
  }
}
