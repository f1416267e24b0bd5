import { encodeName } from "./paths";

const UNSHOWABLE = /[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069]/gu;
const ESCAPES: Record<string, string> = { "\n": "\\n", "\t": "\\t", "\r": "\\r" };

function octal(character: string): string {
  return Array.from(encodeName(character), (byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
}

/** A path on one line. A path with control characters or invalid UTF-8 is quoted as git quotes it: `"a\nb"`. */
export function quotePath(path: string): string {
  if (path.search(UNSHOWABLE) < 0) return path;
  return `"${path.replace(/["\\]/g, "\\$&").replace(UNSHOWABLE, (it) => ESCAPES[it] ?? octal(it))}"`;
}
