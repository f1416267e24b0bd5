/** What may come next on a command line, read from the commands' own usage lines. */
import { type CatalogueEntry, type Command, GLOBAL_OPTIONS, type Options } from "../framework/command";

export type Candidate = [value: string, description?: string];

export interface Expected {
  candidates: Candidate[];
  /** Such as `SESSION` or `FILE`. */
  placeholders: string[];
  /** The options so far that took a value. */
  given: Map<string, string>;
}

function optionNamed(options: Options, word: string) {
  return Object.entries(options).find(([name, { short }]) => word === `--${name}` || word === `-${short}`);
}

/** The alternatives for each argument of one form, such as `[[link], [NUMBER, URL]]`. */
function slotsOf(form: string, options: Options): string[][] {
  const tokens = form.replace(/[[\]()]|(?:^| )\[?-- .*/g, "").split(" ");
  const slots: string[][] = [];
  for (const [at, token] of tokens.entries()) {
    const before = tokens[at - 1] ?? "";
    if (/^(?:$|-|\|)/.test(token) || optionNamed(options, before)?.[1].value) continue;
    if (before === "|") slots.at(-1)?.push(token);
    else slots.push(token.split("|"));
  }
  return slots;
}

function nextArguments({ usage }: Command, options: Options, args: readonly string[]): string[] {
  return usage.split("\n").flatMap((form) => {
    const slots = slotsOf(form, options);
    const fits = args.every((arg, at) => slots[at]?.some((name) => name === arg || /^[A-Z]/.test(name)) ?? true);
    return fits ? (slots[args.length] ?? slots.at(-1)?.filter((name) => name.endsWith("…")) ?? []) : [];
  });
}

function listed(commands: Iterable<[string, CatalogueEntry]>): Candidate[] {
  return Array.from(commands, ([name, { summary }]) => [name, summary]);
}

/** `words` follow `mendcode`, and end with the one being typed. */
export async function expectedAfter(
  commands: ReadonlyMap<string, CatalogueEntry>,
  words: readonly string[],
): Promise<Expected> {
  const given = new Map<string, string>();
  const args: string[] = [];
  let command: Command | undefined;
  let options: Options = GLOBAL_OPTIONS;
  let subcommands = commands;
  let awaiting: string | undefined;
  const expected = (names: readonly string[], candidates: Candidate[] = []): Expected => ({
    given,
    candidates: [...candidates, ...names.filter((name) => /^[a-z-]+$/.test(name)).map((name): Candidate => [name])],
    placeholders: names.flatMap((name) => /^[A-Z]+/.exec(name) ?? []),
  });
  for (const word of words.slice(0, -1)) {
    const [name, option] = optionNamed(options, word) ?? [];
    const listing = args.length === 0 ? subcommands.get(word) : undefined;
    if (word === "--") return expected(["FILE"]);
    if (awaiting) given.set(awaiting, word);
    else if (listing) {
      command = (await listing.load()).default;
      options = { ...command.options, ...GLOBAL_OPTIONS };
      subcommands = new Map(Object.entries(command.subcommands ?? {}));
    } else if (!word.startsWith("-") && (command || word !== "help")) args.push(word);
    awaiting = !awaiting && option?.value && !option.optional ? name : undefined;
  }
  if (awaiting) {
    const choices = command?.usage.split(`--${awaiting} `)[1]?.match(/^[a-z]+(?:\|[a-z]+)+/)?.[0];
    const kind = { session: "SESSION", agent: "AGENT" }[awaiting] ?? options[awaiting]?.value ?? "";
    return expected((choices ?? kind).split("|"));
  }
  if (words.at(-1)?.startsWith("-"))
    return expected(
      [],
      Object.entries(options).map(([name, { help }]) => [`--${name}`, help]),
    );
  return expected(command ? nextArguments(command, options, args) : [], args.length === 0 ? listed(subcommands) : []);
}
