/** The argument parser of release 0.1.0, kept as it was. Its successor has to give the same answers. */
import { type Options, UsageError } from "../../cli/framework/command";
import { suggestion } from "../../cli/framework/suggest";

export interface Arguments {
  args: string[];
  rest: string[];
  flags: Record<string, string | string[] | true>;
}

/** An optional value is the next word, unless that is an option. */
function joinOptionalValues(words: readonly string[], options: Options): string[] {
  const joined: string[] = [];
  for (let at = 0; at < words.length; at++) {
    const [word = "", next] = [words[at], words[at + 1]];
    if (word === "--") return [...joined, ...words.slice(at)];
    const takesNext =
      word.startsWith("--") && options[word.slice(2)]?.optional && next !== undefined && !next.startsWith("-");
    joined.push(takesNext ? `${word}=${words[++at]}` : word);
  }
  return joined;
}

/** Values stay strings: a session id such as `0123` or `1e5` is no number. */
export function parseArguments(words: readonly string[], options: Options): Arguments {
  // Loading the parser takes a thirtieth of an undo's time.
  if (!words.some((word) => word.startsWith("-"))) return { args: [...words], rest: [], flags: {} };
  const types = Object.entries(options).map(([name, { short, value, optional }]) => [
    name,
    { type: value && !optional ? "string" : "boolean", ...(short && { short }) },
  ]);
  const { tokens } = process.getBuiltinModule("node:util").parseArgs({
    args: joinOptionalValues(words, options),
    options: Object.fromEntries(types),
    strict: false,
    tokens: true,
  });
  const parsed: Arguments = { args: [], rest: [], flags: {} };
  let positionals = parsed.args;
  for (const token of tokens) {
    if (token.kind === "option-terminator") positionals = parsed.rest;
    else if (token.kind === "positional") positionals.push(token.value);
    else {
      const { name, rawName, value, inlineValue } = token;
      const option = Object.hasOwn(options, name) ? options[name] : undefined;
      if (!option)
        throw new UsageError(
          `Unknown option ${rawName}.`,
          suggestion(
            rawName,
            Object.keys(options).map((known) => `--${known}`),
          ),
        );
      const tookOption =
        !inlineValue && value?.startsWith("--") && (value === "--" || Object.hasOwn(options, value.slice(2)));
      if (option.value && !option.optional && (value === undefined || tookOption))
        throw new UsageError(`${rawName} needs a value: ${option.value}.`);
      if (!option.value && value !== undefined) throw new UsageError(`${rawName} takes no value.`);
      const earlier = parsed.flags[name];
      parsed.flags[name] = option.repeats ? [...(Array.isArray(earlier) ? earlier : []), value ?? ""] : (value ?? true);
    }
  }
  return parsed;
}
