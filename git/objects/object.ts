export type HashName = "sha1" | "sha256";
export type ObjectType = "blob" | "tree" | "commit" | "tag";

export interface GitObject {
  type: ObjectType;
  content: Buffer;
}

export const HASH_BYTES: Record<HashName, number> = { sha1: 20, sha256: 32 };
export const OBJECT_ID = /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/;

export function objectHeader(type: ObjectType, size: number): string {
  return `${type} ${size}\0`;
}

export function hashObject(hash: HashName, type: ObjectType, content: Uint8Array): string {
  return new Bun.CryptoHasher(hash).update(objectHeader(type, content.length)).update(content).digest("hex");
}

/** A zlib stream, after `prefix`. Bun's own deflate is raw, and loading `node:zlib` would cost each hook 3 ms. */
export function compress(data: Uint8Array<ArrayBuffer>, prefix: readonly number[] = []): Buffer {
  const deflated = Bun.deflateSync(data, { level: 1, library: "libdeflate" });
  const stream = Buffer.allocUnsafe(prefix.length + deflated.length + 6);
  stream.set([...prefix, 0x78, 0x01]);
  stream.set(deflated, prefix.length + 2);
  stream.writeUInt32BE(Bun.hash.adler32(data), stream.length - 4);
  return stream;
}

/** Inflates the zlib stream at the start of `data`, ignoring whatever follows it. */
export function decompress(data: Uint8Array): Buffer {
  const bytes = Bun.inflateSync(data as Uint8Array<ArrayBuffer>, { windowBits: 15 });
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function encodeLoose({ type, content }: GitObject): Buffer {
  return compress(Buffer.concat([Buffer.from(objectHeader(type, content.length)), content]));
}

export function decodeLoose(file: Buffer): GitObject {
  const raw = decompress(file);
  const end = raw.indexOf(0);
  const type = /^(blob|tree|commit|tag) \d+$/.exec(raw.toString("latin1", 0, end))?.[1];
  if (!type) throw new Error("bad object header");
  return { type: type as ObjectType, content: raw.subarray(end + 1) };
}
