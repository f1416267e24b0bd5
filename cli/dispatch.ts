import { statSync } from "node:fs";
import { resolve } from "node:path";
import { asUserError, messageOf, UserError } from "../core/base/errors";
import { version } from "../package.json";
import { CATALOGUE, COMMANDS } from "./catalogue";
import { parseArguments } from "./framework/arguments";
import { type Context, GLOBAL_OPTIONS, type Listing, UsageError } from "./framework/command";
import { commandHelp, generalHelp } from "./framework/help";
import { processHost } from "./framework/host";
import { suggestion } from "./framework/suggest";
import { Ui } from "./terminal/ui";

/** What people who know git or other agents type for our commands. */
const HABITS: Record<string, string> = {
  log: "timeline",
  history: "timeline",
  list: "sessions",
  ls: "sessions",
  rewind: "undo",
  reset: "undo",
  branch: "fork",
  checkout: "switch",
  pull: "fetch",
  grep: "search",
  install: "init",
  setup: "init",
};

/** The first word that is neither an option nor an option's value. */
function commandPosition(words: readonly string[]): number {
  const takesValue = ["-C", "--directory", "-s", "--session"];
  return words.findIndex((word, at) => !word.startsWith("-") && !takesValue.includes(words[at - 1] ?? ""));
}

function workingDirectory(directory: unknown): string {
  const cwd = resolve(typeof directory === "string" ? directory : ".");
  if (statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) return cwd;
  throw new UserError("not_found", `There is no folder ${cwd}.`, "Check the folder given to -C.");
}

async function runCommand(name: string | undefined, words: readonly string[], ui: Ui): Promise<number> {
  if (name === "help" && words[0] && !words[0].startsWith("-"))
    return runCommand(words[0], [...words.slice(1), "--help"], ui);
  if (name === "version") return runCommand(undefined, [...words, "--version"], ui);
  if (name === undefined || name === "help") {
    const { flags } = await parseArguments(words, { ...GLOBAL_OPTIONS, version: { short: "V", help: "" } });
    if (!flags["no-pager"] && !flags.version) await ui.usePager(process.env);
    const lines = flags.version ? [`mendcode ${version}`] : generalHelp(CATALOGUE, ui.colors);
    ui.result(flags.version ? { version } : { help: lines.join("\n") }, () => lines);
    return 0;
  }
  const listing = COMMANDS.get(name);
  if (!listing) {
    const guess = suggestion(Object.hasOwn(HABITS, name) ? (HABITS[name] ?? name) : name, [...COMMANDS.keys()]);
    throw new UsageError(`Unknown command "${name}".`, guess ?? "Run `mendcode --help` to list the commands.");
  }
  return runListed(name, listing, words, ui);
}

async function runListed(name: string, listing: Listing, words: readonly string[], ui: Ui): Promise<number> {
  const command = (await listing.load()).default;
  const at = commandPosition(words);
  const subcommand = Object.entries(command.subcommands ?? {}).find(([word]) => word === words[at]);
  if (subcommand) {
    const path = `${name} ${subcommand[0]}`;
    return runListed(path, subcommand[1], words.toSpliced(at, 1), ui).catch((error) => {
      const lacksHint = error instanceof UsageError && error.hint === undefined;
      throw lacksHint ? new UsageError(error.message, `Run \`mendcode ${path} --help\`.`) : error;
    });
  }
  const parsed = await parseArguments(words, { ...command.options, ...GLOBAL_OPTIONS });
  if ((listing.pages || parsed.flags.help) && !parsed.flags["no-pager"]) await ui.usePager(process.env);
  if (parsed.flags.help) {
    const lines = commandHelp(name, listing.summary, command, ui.colors);
    ui.result({ help: lines.join("\n") }, () => lines);
    return 0;
  }
  const [args, rest] = command.takesRest ? [parsed.args, parsed.rest] : [[...parsed.args, ...parsed.rest], []];
  if (args.length > command.maxArgs) {
    throw new UsageError(
      `Unexpected argument "${args[command.maxArgs]}".`,
      `Usage: mendcode ${name} ${command.usage.split("\n")[0]}`,
    );
  }
  const host = processHost(workingDirectory(parsed.flags.directory));
  return (await command.run({ host, ui, args, rest, flags: parsed.flags as Context["flags"] })) ?? 0;
}

/** The one place where a failure is printed and its exit status chosen. */
function reportFailure(error: unknown, name: string | undefined, ui: Ui): number {
  const isUsage = error instanceof UsageError;
  const { code, message, hint } = isUsage
    ? {
        code: "invalid_input",
        message: error.message,
        hint: error.hint ?? `Run \`mendcode ${name ? `${name} ` : ""}--help\`.`,
      }
    : (asUserError(error) ?? {
        code: "internal",
        message: messageOf(error),
        hint: "This is a bug in mendcode. Please report it; MENDCODE_DEBUG=1 shows where it arose.",
      });
  if (process.env.MENDCODE_DEBUG && error instanceof Error) ui.remark(error.stack ?? "");
  if (ui.isJson) ui.result({ error: { code, message, hint } }, () => []);
  else ui.remark(`error: ${message}\nhint: ${hint}`);
  return isUsage ? 2 : 1;
}

/** Runs a command line and returns its exit status. */
export async function dispatch(argv: readonly string[]): Promise<number> {
  const ours = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;
  const ui = await Ui.create(process.env, ours.includes("--json"));
  const at = commandPosition(ours);
  try {
    return await runCommand(ours[at], at < 0 ? argv : argv.toSpliced(at, 1), ui);
  } catch (error) {
    return reportFailure(error, ours[at], ui);
  }
}
