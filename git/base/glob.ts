/** Matches a byte string (see `toByteString`). */
export type Matcher = (text: string) => boolean;

/** `*`, a whole-component `**` at the end, and `**` with its slash. Anything else is a set of bytes. */
type Token = "within" | "anything" | "folders" | Uint8Array;

const SLASH = 0x2f;
const CLASSES: Record<string, RegExp> = {
  alnum: /[a-z0-9]/i,
  alpha: /[a-z]/i,
  blank: /[ \t]/,
  cntrl: /[^ -~\u0080-\u00ff]/,
  digit: /\d/,
  graph: /[!-~]/,
  lower: /[a-z]/,
  print: /[ -~]/,
  punct: /[!-/:-@[-`{-~]/,
  space: /[ \t\n\r]/,
  upper: /[A-Z]/,
  xdigit: /[\da-f]/i,
};

function lowerAscii(text: string): string {
  return /[A-Z]/.test(text) ? text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase()) : text;
}

/** Fills `set` from the bracket expression that opens at `start`, and returns its end. Undefined if malformed. */
function readBrackets(pattern: string, start: number, set: Uint8Array, ignoreCase: boolean): number | undefined {
  const add = (byte: number) => {
    set[ignoreCase && byte >= 65 && byte <= 90 ? byte + 32 : byte] = 1;
  };
  let previous: number | undefined;
  for (let at = start; at < pattern.length; at++) {
    if (pattern[at] === "]" && at > start) return at;
    const className = pattern[at] === "[" ? /^\[:([^\]]*):\]/.exec(pattern.slice(at))?.[1] : undefined;
    if (className !== undefined) {
      if (!Object.hasOwn(CLASSES, className)) return undefined;
      for (let byte = 0; byte < 128; byte++) if (CLASSES[className]?.test(String.fromCharCode(byte))) add(byte);
      at += className.length + 3;
      previous = undefined;
    } else if (pattern[at] === "-" && previous !== undefined && at + 1 < pattern.length && pattern[at + 1] !== "]") {
      if (pattern[++at] === "\\") at++;
      for (let byte = previous; byte <= pattern.charCodeAt(at); byte++) add(byte);
      previous = undefined;
    } else {
      if (pattern[at] === "\\") at++;
      previous = pattern.charCodeAt(at);
      set[previous] = 1;
    }
  }
  return undefined;
}

function tokenize(pattern: string, ignoreCase: boolean): Token[] | undefined {
  const tokens: Token[] = [];
  for (let at = 0; at < pattern.length; at++) {
    if (pattern[at] === "*") {
      const start = at;
      while (pattern[at + 1] === "*") at++;
      const crosses = at > start && (start === 0 || pattern[start - 1] === "/");
      if (crosses && pattern[at + 1] === "/") {
        tokens.push("folders");
        at++;
      } else {
        const ends = at + 1 === pattern.length || pattern.startsWith("\\/", at + 1);
        tokens.push(crosses && ends ? "anything" : "within");
      }
      continue;
    }
    const set = new Uint8Array(256);
    const wild = pattern[at] === "?" || pattern[at] === "[";
    const negated = pattern[at] === "?" || (wild && (pattern[at + 1] === "!" || pattern[at + 1] === "^"));
    if (pattern[at] === "[") {
      const end = readBrackets(pattern, at + (negated ? 2 : 1), set, ignoreCase);
      if (end === undefined) return undefined;
      at = end;
    } else if (!wild) {
      const escaped = pattern[at] === "\\";
      if (escaped && ++at === pattern.length) return undefined;
      set[(ignoreCase && !escaped ? lowerAscii(pattern) : pattern).charCodeAt(at)] = 1;
    }
    if (negated) for (let byte = 0; byte < 256; byte++) set[byte] = set[byte] ? 0 : 1;
    if (wild) set[SLASH] = 0;
    tokens.push(set);
  }
  return tokens;
}

/** Tracks every position that the tokens so far can reach, so that no pattern takes exponential time. */
function matchTokens(tokens: readonly Token[], text: string): boolean {
  let reached = new Uint8Array(text.length + 1);
  reached[0] = 1;
  for (const token of tokens) {
    const next = new Uint8Array(text.length + 1);
    let open = false;
    for (let at = 0; at <= text.length; at++) {
      if (typeof token !== "string") {
        if (at < text.length && reached[at] && token[text.charCodeAt(at)]) next[at + 1] = 1;
        continue;
      }
      const afterSlash = text.charCodeAt(at - 1) === SLASH;
      if (token === "within" && afterSlash) open = false;
      if (reached[at] || (open && (token !== "folders" || afterSlash))) next[at] = 1;
      if (reached[at]) open = true;
    }
    if (!next.includes(1)) return false;
    reached = next;
  }
  return reached[text.length] === 1;
}

/** Text that every match holds. A slash does not count, since one after `**` may stand for nothing. */
function longestLiteral(pattern: string): string {
  const literals = /[[\\]/.test(pattern) ? [] : pattern.split(/[*?/]/);
  return literals.reduce((longest, each) => (each.length > longest.length ? each : longest), "");
}

/**
 * Git's `wildmatch` for paths. As in git, a malformed pattern matches nothing,
 * and `ignoreCase` does not fold a letter that is escaped or listed singly in brackets.
 */
export function compileGlob(pattern: string, ignoreCase: boolean): Matcher {
  const folded = ignoreCase ? lowerAscii(pattern) : pattern;
  const wildAt = pattern.search(/[*?[\\]/);
  const prefix = wildAt < 0 ? folded : folded.slice(0, wildAt);
  const suffix = /[^*?[\]\\/]*$/.exec(folded.slice(-64))?.[0] ?? "";
  const isOneStar = pattern === `${pattern.slice(0, wildAt)}*${pattern.slice(pattern.length - suffix.length)}`;
  const inner = longestLiteral(folded);
  // Most names already differ from the pattern's literal parts, so most patterns are never tokenized.
  let tokens: Token[] | undefined;
  return (text) => {
    const subject = ignoreCase ? lowerAscii(text) : text;
    if (wildAt < 0) return subject === prefix;
    if (!subject.startsWith(prefix) || !subject.endsWith(suffix) || !subject.includes(inner)) return false;
    if (isOneStar) return subject.length >= pattern.length - 1 && !subject.includes("/", prefix.length);
    tokens ??= tokenize(pattern, ignoreCase) ?? [new Uint8Array(256)];
    return matchTokens(tokens, subject);
  };
}
