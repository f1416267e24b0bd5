import { statSync } from "node:fs";
import { asUserError, messageOf, UserError } from "../core/base/errors";
import { IN_HOOK_VARIABLE } from "../core/base/variables";
import { platform } from "../git/platform/current";
import { resolve } from "../git/platform/paths";
import { lockWaits, waitOnlyBriefly } from "../git/repository/lock";
import { version } from "../package.json";
import { CATALOGUE, COMMANDS } from "./catalogue";
import { parseArguments } from "./framework/arguments";
import { type CatalogueEntry, type Context, GLOBAL_OPTIONS, UsageError } from "./framework/command";
import { Declined } from "./framework/declined";
import { commandHelp, generalHelp } from "./framework/help";
import { processHost } from "./framework/host";
import { withQuotingHint } from "./framework/quoting-hint";
import { suggestion } from "./framework/suggest";
import { Ui } from "./terminal/ui";

/** Words that people type from habit, such as `log` from git, and the command to suggest for each. */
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

const GLOBALS_WITH_VALUE = ["-C", "--directory", "-s", "--session"];
const CHAT_FLAGS_WITH_VALUE = ["--agent", "--model", "--prompt", "--initial-message", "--allow"];
const CHAT_FLAGS = ["--continue", "--fork", ...CHAT_FLAGS_WITH_VALUE];

/** The first word that is neither an option nor an option's value. */
function commandPosition(words: readonly string[], takesValue = GLOBALS_WITH_VALUE): number {
  return words.findIndex((word, at) => !word.startsWith("-") && !takesValue.includes(words[at - 1] ?? ""));
}

/** As `mendcode --continue` does: it has one of the flags of `chat`, and no command. */
function meansChat(words: readonly string[]): boolean {
  const hasCommand = commandPosition(words, [...GLOBALS_WITH_VALUE, ...CHAT_FLAGS_WITH_VALUE]) >= 0;
  return !hasCommand && words.some((word) => CHAT_FLAGS.includes(word.replace(/=.*/s, "")));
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
    if (!flags["no-pager"] && !flags.version) await ui.usePager(platform.environment());
    const lines = flags.version ? [`mendcode ${version}`] : generalHelp(CATALOGUE, ui.colors);
    ui.result(flags.version ? { version } : { help: lines.join("\n") }, () => lines);
    return 0;
  }
  const entry = COMMANDS.get(name);
  if (!entry) {
    const guess = suggestion(Object.hasOwn(HABITS, name) ? (HABITS[name] ?? name) : name, [...COMMANDS.keys()]);
    throw new UsageError(`Unknown command "${name}".`, guess ?? "Run `mendcode --help` to list the commands.");
  }
  return runEntry(name, entry, words, ui);
}

async function runEntry(name: string, entry: CatalogueEntry, words: readonly string[], ui: Ui): Promise<number> {
  const command = (await entry.load()).default;
  const at = commandPosition(words);
  const subcommand = Object.entries(command.subcommands ?? {}).find(([word]) => word === words[at]);
  if (subcommand) {
    const path = `${name} ${subcommand[0]}`;
    return runEntry(path, subcommand[1], words.toSpliced(at, 1), ui).catch((error) => {
      const lacksHint = error instanceof UsageError && error.hint === undefined;
      throw lacksHint ? new UsageError(error.message, `Run \`mendcode ${path} --help\`.`) : error;
    });
  }
  const parsed = await parseArguments(words, { ...command.options, ...GLOBAL_OPTIONS });
  if ((entry.pages || parsed.flags.help) && !parsed.flags["no-pager"]) await ui.usePager(platform.environment());
  if (parsed.flags.help) {
    // The details are broken for a wide page. A terminal gets whole sentences, and breaks them to its own width.
    const details = ui.width ? command.details?.replace(/(?<![.:])\n(?=\S)/g, " ") : command.details;
    const lines = commandHelp(name, entry.summary, { ...command, details }, ui.colors);
    ui.result({ help: lines.join("\n") }, () => lines);
    return 0;
  }
  const args = command.takesRest ? parsed.args : [...parsed.args, ...parsed.rest];
  const rest = command.takesRest ? parsed.rest : [];
  if (args.length > command.maxArgs) {
    throw new UsageError(
      `Unexpected argument "${args[command.maxArgs]}".`,
      command.hintForExtraArgs?.(args) ?? `Usage: mendcode ${name} ${command.usage.split("\n")[0]}`,
    );
  }
  lockWaits.announce = (holder) => ui.remark(`Waiting for ${holder}, which has locked the repository.`);
  if (process.env[IN_HOOK_VARIABLE]) waitOnlyBriefly();
  if (ui.isColored && (command.highlights || parsed.flags["dry-run"]))
    await (await import("./render/highlight/diff")).loadHighlighter();
  const host = processHost(workingDirectory(parsed.flags.directory));
  try {
    return (await command.run({ host, ui, args, rest, flags: parsed.flags as Context["flags"] })) ?? 0;
  } catch (error) {
    throw withQuotingHint(error, words);
  }
}

function describeFailure(error: unknown, name: string | undefined): { code: string; message: string; hint: string } {
  if (error instanceof UsageError) {
    const help = name ? `mendcode ${name} --help` : "mendcode --help";
    return { code: "invalid_input", message: error.message, hint: error.hint ?? `Run \`${help}\`.` };
  }
  const hint = "This is a bug in mendcode. Please report it; MENDCODE_DEBUG=1 shows where it arose.";
  return asUserError(error) ?? { code: "internal", message: messageOf(error), hint };
}

/** A message for people. It stays as it is if its repository cannot be opened, which may be the very failure. */
async function withSessionTitles(message: string, cwd: string): Promise<string> {
  if (!/[0-9a-f]{12}/.test(message)) return message;
  const { previewWorkspace } = await import("../core/store/workspace");
  const { withTitles } = await import("./render/session-name");
  return previewWorkspace(processHost(cwd))
    .then(({ repository }) => withTitles(repository, message))
    .catch(() => message);
}

/** The one place where a failure is printed and its exit status chosen. */
async function reportFailure(error: unknown, name: string | undefined, ui: Ui, cwd: string): Promise<number> {
  const { code, message, hint } = describeFailure(error, name);
  if (process.env.MENDCODE_DEBUG && error instanceof Error) ui.remark(error.stack ?? "");
  if (ui.isJson) ui.result({ error: { code, message, hint } }, () => []);
  else if (error instanceof Declined) ui.remark(message);
  else ui.remark(`error: ${await withSessionTitles(message, cwd)}\nhint: ${hint}`);
  return error instanceof UsageError ? 2 : 1;
}

/** Runs a command line and returns its exit status. */
export async function dispatch(argv: readonly string[]): Promise<number> {
  // What follows `--` may be another program's command line, as in `mendcode run -- jest --json`.
  const ours = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;
  if (meansChat(ours)) return dispatch(["chat", ...argv]);
  const ui = await Ui.create(process.env, ours.includes("--json"));
  const at = commandPosition(ours);
  try {
    return await runCommand(ours[at], at < 0 ? argv : argv.toSpliced(at, 1), ui);
  } catch (error) {
    const directory = ours.findLast((_, position) => ["-C", "--directory"].includes(ours[position - 1] ?? ""));
    return reportFailure(error, ours[at], ui, resolve(directory ?? "."));
  }
}
