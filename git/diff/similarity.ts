/**
 * How much of two files is shared, by git's measure, so that the same files count as renamed. A file is cut into chunks
 * that end with a line or after 64 bytes, and each chunk's bytes are tallied under its hash.
 */
import { isBinary } from "../base/text";
import { NEWLINE } from "./lines";

const CHUNK_BYTES = 64;
const HASHES = 107_927;
const RETURN = 13;

export interface Profile {
  size: number;
  /** The chunks' hashes in ascending order, and the bytes under each. */
  hashes: Uint32Array;
  bytes: Uint32Array;
}

/** All zero between calls. Making it anew would cost more than reading a small file. */
let sharedTally: Uint32Array | undefined;

export function profileOf(content: Buffer): Profile {
  sharedTally ??= new Uint32Array(HASHES);
  const tally = sharedTally;
  const seen: number[] = [];
  const isText = !isBinary(content);
  for (let at = 0; at < content.length; ) {
    // The halves of 64 bits, which are rotated by 7 for each byte.
    let low = 0;
    let high = 0;
    let length = 0;
    for (let byte = 0; byte !== NEWLINE && length < CHUNK_BYTES && at < content.length; ) {
      byte = content[at++] ?? 0;
      if (isText && byte === RETURN && content[at] === NEWLINE) continue;
      const carried = low >>> 25;
      low = (((low << 7) ^ (high >>> 25)) + byte) | 0;
      high = (high << 7) ^ carried;
      length++;
    }
    const hash = ((low + Math.imul(high, 0x61)) >>> 0) % HASHES;
    if (!tally[hash]) seen.push(hash);
    tally[hash] = (tally[hash] ?? 0) + length;
  }
  const hashes = Uint32Array.from(seen).sort();
  const bytes = hashes.map((hash) => tally[hash] ?? 0);
  for (const hash of seen) tally[hash] = 0;
  return { size: content.length, hashes, bytes };
}

/** The share of the larger file that the other holds too. 0 if their sizes alone keep it below `least`. */
export function similarity(a: Profile, b: Profile, least: number): number {
  const larger = Math.max(a.size, b.size);
  if (larger === 0 || Math.min(a.size, b.size) < larger * least) return 0;
  let shared = 0;
  for (let inA = 0, inB = 0; inA < a.hashes.length && inB < b.hashes.length; ) {
    const order = (a.hashes[inA] ?? 0) - (b.hashes[inB] ?? 0);
    if (order === 0) shared += Math.min(a.bytes[inA] ?? 0, b.bytes[inB] ?? 0);
    if (order <= 0) inA++;
    if (order >= 0) inB++;
  }
  return shared / larger;
}
