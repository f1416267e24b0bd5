/**
 * File names are bytes. They travel as strings in which each byte that is not part of valid UTF-8
 * is the lone surrogate U+DC00 + byte, so ordinary names stay readable and no name is altered.
 */

const NOT_ASCII = /[\u0080-\uffff]/;

/** How many bytes long a UTF-8 sequence is, by its first byte. */
function utf8Length(lead: number): number {
  if (lead >= 0xf0) return 4;
  if (lead >= 0xe0) return 3;
  return lead >= 0xc0 ? 2 : 1;
}

export function decodeName(bytes: Buffer): string {
  const text = bytes.toString("utf8");
  if (!text.includes("\ufffd")) return text;
  let name = "";
  for (let at = 0; at < bytes.length; ) {
    const lead = bytes.readUInt8(at);
    const sequence = bytes.subarray(at, at + utf8Length(lead));
    const character = sequence.toString("utf8");
    const valid = Buffer.from(character).equals(sequence);
    name += valid ? character : String.fromCharCode(0xdc00 + lead);
    at += valid ? sequence.length : 1;
  }
  return name;
}

export function encodeName(name: string): Buffer {
  if (name.isWellFormed()) return Buffer.from(name);
  return Buffer.concat(
    Array.from(name, (character) =>
      character.isWellFormed() ? Buffer.from(character) : Buffer.of(character.charCodeAt(0) & 0xff),
    ),
  );
}

/** One character per byte: the form in which names sort and match as they do in git. */
export function toByteString(name: string): string {
  return NOT_ASCII.test(name) ? encodeName(name).toString("latin1") : name;
}

export function fromByteString(bytes: string): string {
  return NOT_ASCII.test(bytes) ? decodeName(Buffer.from(bytes, "latin1")) : bytes;
}

/** A path in the form that `node:fs` takes. */
export function forSystem<Other>(path: string | Other): string | Buffer | Other {
  return typeof path === "string" && !path.isWellFormed() ? encodeName(path) : path;
}

export function onDisk(root: string, path: string): string | Buffer {
  return forSystem<string>(path ? `${root}/${path}` : root);
}

export function childPath(folder: string, name: string): string {
  return folder ? `${folder}/${name}` : name;
}

export function parentPath(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** The path itself, then each folder above it, without the root. */
export function* lineage(path: string): Generator<string> {
  for (let current = path; current; current = parentPath(current)) yield current;
}

export function isWithin(path: string, folder: string): boolean {
  return folder === "" || path === folder || path.startsWith(`${folder}/`);
}

export function compareText(a: string, b: string): number {
  if (a < b) return -1;
  return a > b ? 1 : 0;
}

const IGNORED_BY_HFS = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;
const DOT_GIT = /(?:^|\\)(?:\.git|git~1)[. ]*(?:$|[:\\])/i;

/** Whether some file system would take this name for `.git` (`.GIT`, `git~1`), or it is no name (`..`, `a/b`). */
export function isReservedName(name: string): boolean {
  if (name === "" || name === "." || name === ".." || name.includes("/") || name.includes("\0")) return true;
  // Every spelling of `.git` has a `g`, so most names skip the slower patterns.
  return /g/i.test(name) && DOT_GIT.test(name.replace(IGNORED_BY_HFS, ""));
}
