import { createHash } from "node:crypto";

/** Bytes that do not compress, and are the same for the same seed. */
export function noise(seed: string, length: number): Buffer {
  return createHash("shake128", { outputLength: length }).update(seed).digest();
}
