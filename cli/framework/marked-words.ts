/**
 * Prepares a command line for cac, which by itself would lose what was typed: it reads `-s 0123` as the number 123,
 * `-m ""` as 0, and `-m "- fix"` and `-m0123` as more flags. A marker before each value prevents all of that.
 *
 *     typed:   -ym0123 --session "" 3
 *     for cac: --yes --message=␀0123 --session=␀ ␀3
 *
 * Short flags are spelled out, since of `-f a --file b` cac keeps only one value. Mistakes are refused here too,
 * since cac's result no longer says how a flag was spelled, or which mistake came first.
 */
import { type Option, type Options, UsageError } from "./command";
import { suggestion } from "./suggest";

const MARKER = "\0";

/** The text that was typed. Undefined for anything else that cac returns, such as a switch's `true`. */
export function unmarked(value: unknown): string | undefined {
  return typeof value === "string" && value.startsWith(MARKER) ? value.slice(MARKER.length) : undefined;
}

function needsValue({ value, optional }: Option): boolean {
  return value !== undefined && !optional;
}

function longFlags(options: Options): string[] {
  return Object.keys(options).map((name) => `--${name}`);
}

/** `flag` is as typed: `-m` or `--message`. */
function requireOption(flag: string, options: Options): [name: string, option: Option] {
  for (const [name, option] of Object.entries(options))
    if (flag === `--${name}` || (option.short && flag === `-${option.short}`)) return [name, option];
  throw new UsageError(`Unknown option ${flag.toWellFormed()}.`, suggestion(flag, longFlags(options)));
}

/** An optional value is the next word, unless that starts with a dash: `--worktree ../b` is `--worktree=../b`. */
function joinOptionalValues(words: readonly string[], options: Options): string[] {
  const joined: string[] = [];
  for (const [at, word] of words.entries()) {
    if (word === "--") return [...joined, ...words.slice(at)];
    const previous = joined.at(-1) ?? "";
    const isValue = previous.startsWith("--") && options[previous.slice(2)]?.optional && !word.startsWith("-");
    joined.push(isValue ? `${joined.pop()}=${word}` : word);
  }
  return joined;
}

/** One flag a word: `-ym0123` becomes `-y` and `-m0123`. */
function ungroup(word: string, options: Options): string[] {
  const flags: string[] = [];
  for (let at = 1; at < word.length; at++) {
    const [, option] = requireOption(`-${word[at]}`, options);
    if (needsValue(option)) return [...flags, `-${word.slice(at)}`];
    flags.push(`-${word[at]}`);
  }
  return flags;
}

/** Marks one flag, such as `--message=hi` or `-mhi`. If its value is the next word, takes that out of `following`. */
function markFlag(word: string, following: string[], options: Options): string {
  const [, flag = word, attached] = /^(--[^=]+)=(.*)$/s.exec(word) ?? /^(-[^-])(.+)$/s.exec(word) ?? [];
  const [name, option] = requireOption(flag, options);
  if (!option.value) {
    if (attached !== undefined) throw new UsageError(`${flag} takes no value.`);
    return `--${name}`;
  }
  if (attached !== undefined) return `--${name}=${MARKER}${attached}`;
  // Given nothing, cac would take the next argument for the value.
  if (option.optional) return `--${name}=true`;
  const value = following.shift();
  // A value may look like a flag, as in `-m -x`. But in `-m --json` it has surely been forgotten.
  if (value === undefined || value === "--" || longFlags(options).includes(value))
    throw new UsageError(`${flag} needs a value: ${option.value}.`);
  return `--${name}=${MARKER}${value}`;
}

export function markValues(words: readonly string[], options: Options): string[] {
  const pending = joinOptionalValues(words, options);
  const marked: string[] = [];
  for (let word = pending.shift(); word !== undefined; word = pending.shift()) {
    // cac hands back what follows `--` untouched.
    if (word === "--") return [...marked, word, ...pending];
    const group = /^-[^-]/.test(word) ? ungroup(word, options) : [];
    if (group.length > 1) pending.unshift(...group);
    else if (word === "-" || !word.startsWith("-")) marked.push(MARKER + word);
    else marked.push(markFlag(word, pending, options));
  }
  return marked;
}
