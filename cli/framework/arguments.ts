/** Reads a command's words with cac. */
import type { Options } from "./command";
import { markValues, unmarked } from "./marked-words";

export interface Arguments {
  args: string[];
  /** What follows `--`. */
  rest: string[];
  flags: Record<string, string | string[] | true>;
}

/** Values stay strings: a session id such as `0123` or `1e5` is no number. */
export async function parseArguments(words: readonly string[], options: Options): Promise<Arguments> {
  // Most command lines, such as `mendcode undo`, have no option, and need not pay for loading cac.
  if (!words.some((word) => word.startsWith("-"))) return { args: [...words], rest: [], flags: {} };
  const { cac } = await import("cac");
  const parser = cac();
  const declared = Object.entries(options).flatMap(([name, { value, repeats, help }]) => {
    const option = parser.option(value ? `--${name} <value>` : `--${name}`, help).globalCommand.options.at(-1);
    // cac knows `--dry-run` only as `dryRun`, so it would take the 3 in `--dry-run 3` for the switch's value.
    if (name.includes("-")) option?.names.push(name);
    return option ? [{ name, repeats, option }] : [];
  });
  // cac skips the first two words, which in `process.argv` are the runtime and the script.
  const parsed = parser.parse(["", "", ...markValues(words, options)], { run: false });

  const flags: Arguments["flags"] = {};
  for (const { name, repeats, option } of declared) {
    const given = parsed.options[option.name];
    // cac reports `--no-pager` as `pager: false`, and its absence as `pager: true`.
    if (option.negated ? given !== false : given === undefined) continue;
    const values = [given].flat().map(unmarked);
    flags[name] = repeats ? values.map((value) => value ?? "") : (values.at(-1) ?? true);
  }
  return { args: parsed.args.map((arg) => unmarked(arg) ?? ""), rest: parsed.options["--"], flags };
}
