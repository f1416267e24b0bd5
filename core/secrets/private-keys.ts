/** Private keys, as they lie in a file or a string, and as tools print them: with a prefix on each line, or only in part. */
import type { Finder } from "./mask";
import { isWordy } from "./words";

const EDGE = /-{4,5} ?(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d+/g;
const BASE64 = /[A-Za-z0-9+/=]{16,}/g;
const LINE_END = /\n|\\n/g;
/** Room for a line's prefix, such as the path that `grep` prints, and for an encrypted key's headers. */
const MAX_GAP = 600;
const MAX_HEADER_LINES = 6;

function isKeyMaterial(run: string): boolean {
  return /[A-Z]/.test(run) && (run.length >= 60 || !isWordy(run));
}

function linesIn(gap: string): number {
  return gap.match(LINE_END)?.length ?? 0;
}

/** Where the lines of key material that follow `from` end. They stop at `limit`. */
function endOfBody(text: string, from: number, limit: number): number {
  let end = from;
  for (const { 0: run, index } of text.slice(from, limit).matchAll(BASE64)) {
    const start = from + index;
    if (start - end > MAX_GAP || linesIn(text.slice(end, start)) > (end === from ? MAX_HEADER_LINES : 2)) break;
    // On the line of the heading itself, only a key that has lost its line ends can follow.
    const isBesideHeading = end === from && !/\n|\\n|^[\s"']*$/.test(text.slice(end, start));
    if (isKeyMaterial(run) && !isBesideHeading) end = start + run.length;
  }
  return end;
}

/** Where the lines of key material that lead up to `to` begin, as `tail` prints them. They stop at `limit`. */
function startOfBody(text: string, to: number, limit: number): number {
  let start = to;
  for (const { 0: run, index } of [...text.slice(limit, to).matchAll(BASE64)].reverse()) {
    const end = limit + index + run.length;
    if (start - end > MAX_GAP || linesIn(text.slice(end, start)) > 2) break;
    if (isKeyMaterial(run)) start = limit + index;
  }
  return start;
}

export const redactPrivateKeys: Finder = (text, mask) => {
  const edges = Array.from(text.matchAll(EDGE), ({ 0: edge, 1: kind, index }) => ({
    isEnd: kind === "END",
    start: index,
    end: index + edge.length,
  }));
  let result = "";
  let done = 0;
  const replace = (start: number, end: number) => {
    result += text.slice(done, start) + mask(text.slice(start, end));
    done = end;
  };
  for (const [at, edge] of edges.entries()) {
    if (edge.start < done) continue;
    if (edge.isEnd) {
      const start = startOfBody(text, edge.start, Math.max(done, edges[at - 1]?.end ?? 0));
      if (start < edge.start) replace(start, edge.end);
      continue;
    }
    const next = edges[at + 1];
    const end = endOfBody(text, edge.end, next?.start ?? text.length);
    // Only the last, short line lies between the body and its closing line.
    const closes = next?.isEnd && next.start - end <= MAX_GAP && linesIn(text.slice(end, next.start)) <= 3;
    if (end > edge.end) replace(edge.start, closes ? next.end : end);
  }
  return done === 0 ? text : result + text.slice(done);
};
