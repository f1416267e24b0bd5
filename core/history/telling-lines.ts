import { byteLines, isBinary } from "../../git/base/text";

/** Blank lines and lone brackets are in any file, so they tell nothing. */
export function tellingLines(content: Buffer | undefined): Set<string> {
  const lines = content && !isBinary(content) ? byteLines(content) : [];
  return new Set(lines.map((line) => line.replace(/\r?\n$/, "")).filter((line) => /[\w\x80-\xff]/.test(line)));
}
