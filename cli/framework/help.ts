import type { Colors } from "../terminal/ui";
import {
  type Catalogue,
  type CatalogueEntry,
  type Command,
  GLOBAL_OPTIONS,
  type Option,
  type Options,
} from "./command";

function section(title: string, lines: readonly string[], { bold }: Colors): string[] {
  return lines.length === 0 ? [] : ["", bold(`${title}:`), ...lines.map((line) => `  ${line}`)];
}

/** Such as `-s, --session ID` or `--worktree [DIR]`. */
function spelling(name: string, { short, value, optional }: Option): string {
  const flags = short ? `-${short}, --${name}` : `--${name}`;
  if (!value) return flags;
  return optional ? `${flags} [${value}]` : `${flags} ${value}`;
}

function optionLines(options: Options): string[] {
  const rows = Object.entries(options).map(([name, option]) => [spelling(name, option), option.help] as const);
  const width = Math.max(0, ...rows.map(([flag]) => flag.length));
  return rows.map(([flag, help]) => `${flag.padEnd(width)}  ${help}`);
}

function summaryLines(commands: Record<string, CatalogueEntry>): string[] {
  const width = Math.max(8, ...Object.keys(commands).map((name) => name.length));
  return Object.entries(commands).map(([name, { summary }]) => `${name.padEnd(width)}  ${summary}`);
}

const EXAMPLES = [
  "mendcode init                 record your agents in this project",
  "mendcode timeline             see which prompt did what",
  "mendcode undo                 take the last turn back",
  "mendcode fork 3 --worktree    try another path, in a second checkout",
];

/** In the order of a day's work. */
const DAILY = [
  "init",
  "status",
  "timeline",
  "show",
  "diff",
  "undo",
  "redo",
  "resume",
  "fork",
  "review",
  "commit",
  "why",
];

export function generalHelp(catalogue: Catalogue, colors: Colors): string[] {
  const all: Catalogue[string] = Object.assign({}, ...Object.values(catalogue));
  const daily = Object.fromEntries(DAILY.flatMap((name) => (all[name] ? [[name, all[name]]] : [])));
  const others = (commands: Catalogue[string]) =>
    Object.fromEntries(Object.entries(commands).filter(([name]) => !DAILY.includes(name)));
  return [
    "mendcode: version control for coding-agent sessions",
    ...section("Usage", ["mendcode COMMAND [OPTIONS]", "mendcode --version"], colors),
    ...section("Every day", summaryLines(daily), colors),
    ...Object.entries(catalogue).flatMap(([group, commands]) => section(group, summaryLines(others(commands)), colors)),
    ...section("Options of every command", optionLines(GLOBAL_OPTIONS), colors),
    ...section("Examples", EXAMPLES, colors),
    "",
    "Run `mendcode COMMAND --help` for a command's options.",
  ];
}

export function commandHelp(
  name: string,
  summary: string,
  { usage, details, options, examples, subcommands = {} }: Command,
  colors: Colors,
): string[] {
  return [
    `${summary}.`,
    ...section(
      "Usage",
      usage.split("\n").map((form) => `mendcode ${name} ${form}`.trimEnd()),
      colors,
    ),
    ...section("Commands", summaryLines(subcommands), colors),
    ...(details ? ["", details] : []),
    ...section("Options", optionLines({ ...options, ...GLOBAL_OPTIONS }), colors),
    ...section("Examples", examples, colors),
  ];
}
