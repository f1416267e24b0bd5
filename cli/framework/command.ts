import { openWorkspace } from "../../core/record/lock";
import type { Host, Workspace } from "../../core/store/workspace";
import type { Ui } from "../terminal/ui";

export interface Option {
  help: string;
  short?: string;
  /** What the help calls the value, such as `DIR`. An option without one is a switch. */
  value?: string;
  /** The value may be left out. */
  optional?: true;
  /** The option may be given several times, and its values are a list. */
  repeats?: true;
}

export type Options = Record<string, Option>;

/** What a command receives for each option that was given: `true` for a switch, or else the text or texts. */
export type Flags<O extends Options> = {
  [Name in keyof O]?: O[Name] extends { optional: true }
    ? string | true
    : O[Name] extends { repeats: true }
      ? string[]
      : O[Name] extends { value: string }
        ? string
        : true;
};

export const GLOBAL_OPTIONS = {
  json: { help: "Print one JSON document, and never prompt" },
  directory: { short: "C", value: "DIR", help: "Run as if started in DIR" },
  session: { short: "s", value: "ID", help: "A session's id, id prefix or title (default: current)" },
  "no-pager": { help: "Print long output without the pager" },
  help: { short: "h", help: "Show help" },
} as const satisfies Options;

export interface Context<O extends Options = Options> {
  host: Host;
  ui: Ui;
  args: string[];
  /** What follows `--`. */
  rest: string[];
  flags: Flags<O> & Flags<typeof GLOBAL_OPTIONS>;
}

export interface Command<O extends Options = Options> {
  /** What follows the command's name. */
  usage: string;
  details?: string;
  maxArgs: number;
  /** The next step for a user who gives more than that. The default is the usage. */
  hintForExtraArgs?(args: readonly string[]): string;
  /** The words after `--` go to `rest`, as in `run -- make test`. Otherwise they count as arguments. */
  takesRest?: boolean;
  /** It prints diffs, so the highlighter is loaded first if the output is coloured. `--dry-run` implies this. */
  highlights?: true;
  options: O;
  examples: readonly string[];
  /** Commands of their own, chosen by the first argument. Without one of them, this command itself runs. */
  subcommands?: Record<string, CatalogueEntry>;
  /** May return an exit status. */
  run(context: Context<O>): Promise<number | undefined>;
}

/** A command as the catalogue knows it, before its code is loaded. */
export interface CatalogueEntry {
  summary: string;
  /** A result that is taller than the terminal goes through the pager. */
  pages?: true;
  load(): Promise<{ default: Command }>;
}

/** Commands by name, under the headings of the help. */
export type Catalogue = Record<string, Record<string, CatalogueEntry>>;

export function command<const O extends Options>(definition: Command<O>): Command<O> {
  return definition;
}

/** Exits 2. Without a hint of its own, it points to the command's help. */
export class UsageError extends Error {
  constructor(
    message: string,
    readonly hint?: string,
  ) {
    super(message);
  }
}

/** Refuses a command line that has more than one of the named options. */
export function exclusive<F extends object>(flags: F, ...names: (keyof F & string)[]): void {
  const given = names.filter((name) => flags[name] !== undefined);
  if (given.length > 1)
    throw new UsageError(`${given.map((name) => `--${name}`).join(" and ")} cannot be used together.`);
}

export function wholeNumber(name: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new UsageError(`--${name} takes a whole number from 1 up, not "${text}".`);
  return Number(text);
}

/**
 * Opens the workspace, and refuses an invalid config. Commands that restore files, such as `undo`, do not use this:
 * they go on with the last valid config, since the turn to undo may be the one that broke it.
 */
export async function openConfigured(host: Host, create = false): Promise<Workspace> {
  const workspace = await openWorkspace(host, create);
  if (workspace.problem) throw workspace.problem;
  return workspace;
}
