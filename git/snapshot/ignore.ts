import { compileGlob, type Matcher } from "../base/glob";
import { baseName, toByteString } from "../base/paths";

interface Rule {
  matches: Matcher;
  negated: boolean;
  foldersOnly: boolean;
  /** The pattern has a slash, so it applies to the path below the rules' folder and not to the name alone. */
  anchored: boolean;
  /** The part of an anchored pattern before its first wildcard. */
  literal: string;
  /** The last byte of every path that the pattern matches (see `endingOf`). Undefined if it ends in a wildcard. */
  ending: number | undefined;
}

/** The last byte, with bit 32 set so that a letter equals its capital. */
function endingOf(text: string): number {
  return (text.charCodeAt(text.length - 1) | 32) & 0xff;
}

function withoutTrailingSpaces(line: string): string {
  let end = 0;
  for (let at = 0; at < line.length; at++) {
    if (line[at] === " ") continue;
    if (line[at] === "\\") at++;
    end = at + 1;
  }
  return line.slice(0, end);
}

function parseRule(line: string, ignoreCase: boolean): Rule[] {
  let pattern = withoutTrailingSpaces(line.split("\0", 1)[0] ?? "");
  if (pattern === "" || pattern.startsWith("#")) return [];
  const negated = pattern.startsWith("!");
  if (negated) pattern = pattern.slice(1);
  const foldersOnly = pattern.endsWith("/");
  if (foldersOnly) pattern = pattern.slice(0, -1);
  const anchored = pattern.includes("/");
  if (pattern.startsWith("/")) pattern = pattern.slice(1);
  const literal = anchored ? pattern.replace(/[*?[\\].*/s, "") : "";
  const ending = /[^*?[\]\\/]$/.test(pattern) ? endingOf(pattern) : undefined;
  return [{ matches: compileGlob(pattern, ignoreCase), negated, foldersOnly, anchored, literal, ending }];
}

/** The patterns of one ignore file, in front of those of the files that it overrides. */
export class IgnoreRules {
  private parsed: Rule[] | undefined;
  private readonly byEnding = new Map<number, Rule[]>();
  private readonly skip: number;

  /** `folder` is where the patterns apply, relative to the worktree's root. */
  constructor(
    private readonly source: Buffer,
    folder: string,
    private readonly ignoreCase: boolean,
    private readonly outer?: IgnoreRules,
  ) {
    this.skip = folder ? toByteString(folder).length + 1 : 0;
  }

  static of(patterns: readonly string[], ignoreCase: boolean): IgnoreRules {
    return new IgnoreRules(Buffer.from(patterns.join("\n")), "", ignoreCase);
  }

  /** Judges the path alone: whether a folder above it is ignored is the caller's business. */
  matches(path: string, isFolder: boolean): boolean {
    return this.decide(path, isFolder) ?? false;
  }

  /** Undefined if no pattern matches the path, and false if a negated one does. */
  decide(path: string, isFolder: boolean): boolean | undefined {
    if (this.hasNoRule()) return undefined;
    const bytes = toByteString(path);
    const name = baseName(bytes);
    const ending = endingOf(bytes);
    for (let level: IgnoreRules | undefined = this; level; level = level.outer) {
      for (const rule of level.rulesEndingIn(ending)) {
        const subject = rule.anchored ? bytes.slice(level.skip) : name;
        if ((isFolder || !rule.foldersOnly) && rule.matches(subject)) return !rule.negated;
      }
    }
    return undefined;
  }

  /** Whether a pattern names something inside this folder, as `build/keep.txt` does for `build`. */
  reachesInto(folder: string): boolean {
    const prefix = `${toByteString(folder)}/`;
    return this.rules().some(
      ({ literal, negated }) =>
        !negated && literal !== "" && (literal.startsWith(prefix) || prefix.startsWith(literal)),
    );
  }

  /** Most rules are ruled out by a path's last byte. */
  private rulesEndingIn(ending: number): Rule[] {
    let rules = this.byEnding.get(ending);
    if (!rules) {
      rules = this.rules().filter((rule) => (rule.ending ?? ending) === ending);
      this.byEnding.set(ending, rules);
    }
    return rules;
  }

  hasNoRule(): boolean {
    return this.rules().length === 0 && (this.outer?.hasNoRule() ?? true);
  }

  /** Last line first, since the last match decides. */
  private rules(): Rule[] {
    this.parsed ??= this.source
      .toString("latin1")
      .replace(/^\xef\xbb\xbf/, "")
      .split(/\r?\n|\r$/)
      .flatMap((line) => parseRule(line, this.ignoreCase))
      .reverse();
    return this.parsed;
  }
}
