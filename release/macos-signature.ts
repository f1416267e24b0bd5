/**
 * Checks the code signature of a 64-bit Mach-O file. macOS kills a program when a page differs from its signed hash,
 * and some versions of Bun have written such files. Who signed it is not checked: ours are signed ad hoc, by nobody.
 *
 *   header | load commands | code and data | signature: index, code directory (a hash for each page before it), …
 *
 * The header and the load commands are little-endian. The signature is big-endian.
 */

const HEADER_SIZE = 32;
const LC_CODE_SIGNATURE = 0x1d;
const SIGNATURE_MAGIC = 0xfade0cc0;
const DIRECTORY_MAGIC = 0xfade0c02;
const DIRECTORY_SLOT = 0;
const SHA256 = 2;
const SHA256_SIZE = 32;

interface Span {
  start: number;
  end: number;
}

interface CodeDirectory {
  /** The hashes cover the file from its start up to here. */
  codeEnd: number;
  pageSize: number;
  pageCount: number;
  hashType: number;
  hashes: Buffer;
}

function findSignature(file: Buffer): Span | undefined {
  let commandAt = HEADER_SIZE;
  for (let commandsLeft = file.readUInt32LE(16); commandsLeft > 0; commandsLeft--) {
    if (file.readUInt32LE(commandAt) === LC_CODE_SIGNATURE) {
      const start = file.readUInt32LE(commandAt + 8);
      return { start, end: start + file.readUInt32LE(commandAt + 12) };
    }
    commandAt += file.readUInt32LE(commandAt + 4);
  }
  return undefined;
}

function readCodeDirectory(signature: Buffer): CodeDirectory | undefined {
  if (signature.readUInt32BE(0) !== SIGNATURE_MAGIC) return undefined;
  for (let index = 0; index < signature.readUInt32BE(8); index++) {
    const entryAt = 12 + index * 8;
    if (signature.readUInt32BE(entryAt) !== DIRECTORY_SLOT) continue;
    const directory = signature.subarray(signature.readUInt32BE(entryAt + 4));
    if (directory.readUInt32BE(0) !== DIRECTORY_MAGIC) return undefined;
    return {
      hashes: directory.subarray(directory.readUInt32BE(16)),
      pageCount: directory.readUInt32BE(28),
      codeEnd: directory.readUInt32BE(32),
      hashType: directory.readUInt8(37),
      pageSize: 2 ** directory.readUInt8(39),
    };
  }
  return undefined;
}

function pagesFault(
  code: Buffer,
  { codeEnd, pageSize, pageCount, hashType, hashes }: CodeDirectory,
): string | undefined {
  if (hashType !== SHA256) return "its signature does not use SHA-256";
  if (codeEnd !== code.length || pageCount !== Math.ceil(code.length / pageSize))
    return "its signature does not cover the whole file";
  for (let page = 0; page < pageCount; page++) {
    const actual = Bun.CryptoHasher.hash("sha256", code.subarray(page * pageSize, (page + 1) * pageSize));
    const signed = hashes.subarray(page * SHA256_SIZE, (page + 1) * SHA256_SIZE);
    if (!actual.equals(signed)) return `page ${page} differs from its signed hash`;
  }
  return undefined;
}

/** What is wrong with the signature. Undefined when every page matches. */
export function signatureFault(file: Buffer): string | undefined {
  try {
    const span = findSignature(file);
    if (!span) return "it is not signed";
    if (span.end !== file.length) return "it does not end where its signature does";
    const directory = readCodeDirectory(file.subarray(span.start));
    return directory ? pagesFault(file.subarray(0, span.start), directory) : "its signature is malformed";
  } catch (error) {
    if (error instanceof RangeError) return "its signature is malformed";
    throw error;
  }
}
