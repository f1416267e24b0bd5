import { UserError } from "../../core/base/errors";
import { queryFile, splitTurnAndPath } from "../../core/query/file-at-turn";
import { requireRunning, selectTurns, type TurnSelection } from "../../core/query/select-turns";
import { describeTurn, projectFolders } from "../../core/query/show";
import { describeRunningTurn, isUnwatched } from "../../core/query/show-running";
import { pickSubAgent, querySubAgent } from "../../core/query/sub-agents";
import { followTurns } from "../../core/record/follow";
import { repairAndOpen } from "../../core/record/open-session";
import { findTurn, isRange } from "../../core/store/find-turn";
import type { Journal } from "../../core/store/journal";
import { currentSessionId } from "../../core/store/local";
import type { Workspace } from "../../core/store/workspace";
import { isBinary } from "../../git/base/text";
import { type Context, command, type Options, openConfigured, UsageError } from "../framework/command";
import { showSubAgent, showTurn } from "../render/shown-turn";
import { jsonPrinter, textPrinter } from "../shared/follow-turns";
import { glimpseSession } from "../shared/glimpse";
import { worktreePaths } from "../shared/paths";
import { inert, isTerminal, writeAll } from "../terminal/ui";

const OPTIONS = {
  patch: { short: "p", help: "End each turn with its whole patch" },
  full: { help: "Show all of each tool's input, output and diff" },
  follow: { help: "Go on printing turns as they run, until interrupted" },
  running: { help: "Only the turn that is running. With --follow --json, add lines about turns that have not ended" },
  "sub-agent": { value: "N", help: "Print the conversation of the turn's sub-agent with this number or id" },
} as const satisfies Options;

type ShowContext = Context<typeof OPTIONS>;

async function printFile({ ui, flags }: ShowContext, journal: Journal, turn: string, path: string): Promise<void> {
  const misfit = Object.keys(OPTIONS).find((name) => name in flags);
  if (misfit) throw new UsageError(`--${misfit} does not go with TURN:PATH.`);
  const { json, bytes } = queryFile(journal, turn, path);
  if (!ui.isJson && !(await isTerminal(1))) return void writeAll(1, bytes);
  if (!ui.isJson && isBinary(bytes))
    throw new UserError(
      "invalid_input",
      "That file is binary, so it is not printed on a terminal.",
      "Add `> FILE` to save it.",
    );
  ui.result(json, () => [[inert(bytes.toString()).replace(/\n$/, "")]]);
}

/** A script that names no turn gets one that has ended, unless it asks for the running one. */
function chosenTurns({ ui, args: [name], flags }: ShowContext, journal: Journal): TurnSelection {
  return flags.running ? { ended: [], running: requireRunning(journal) } : selectTurns(journal, name, !ui.isJson);
}

async function printTurns(
  { ui, args: [name], flags }: ShowContext,
  workspace: Workspace,
  journal: Journal,
  { ended, running }: TurnSelection,
): Promise<void> {
  const withPatch = ui.isJson && flags.patch;
  using now = running && isUnwatched(running) ? await glimpseSession(workspace, journal.id) : undefined;
  const shown = [
    ...ended.map((turn) => describeTurn(journal, turn, withPatch)),
    ...(running ? [describeRunningTurn(workspace, journal, running, { withPatch, now })] : []),
  ];
  // With --follow every line of JSON is one turn.
  for (const group of flags.follow ? shown.map((one) => [one]) : [shown]) {
    const turns = group.map(({ json }) => json);
    ui.result(isRange(journal, name) && !flags.follow ? { session: journal.id, turns } : turns[0], function* () {
      for (const one of group) {
        if (one !== shown[0]) yield "";
        yield* showTurn(one, ui, flags);
      }
    });
  }
  if (running) ui.hint(`Turn ${running.number} is still running. \`mendcode show --follow\` prints it as it goes on.`);
}

function printSubAgent(context: ShowContext, workspace: Workspace, journal: Journal, name: string): void {
  const { ui, args, flags } = context;
  if (isRange(journal, args[0])) throw new UsageError("--sub-agent needs one turn, not a range.");
  const { running } = chosenTurns(context, journal);
  const soFar = running && describeRunningTurn(workspace, journal, running).json;
  const log = soFar
    ? pickSubAgent(journal.id, soFar.turn, soFar.subAgents ?? [], name)
    : querySubAgent(journal, findTurn(journal, args[0]), name);
  const style = { colors: ui.colors, width: ui.width, full: flags.full ?? false, folders: projectFolders(journal) };
  ui.result(log, () => [showSubAgent(log, style)]);
}

async function follow(context: ShowContext, workspace: Workspace, start: Journal | undefined): Promise<void> {
  const { ui, args, flags } = context;
  ui.dropPager();
  // A running turn is left to the stream, which prints it from its start.
  if (start && !flags.running && (args.length > 0 || start.state.last > 0))
    await printTurns(context, workspace, start, { ended: selectTurns(start, args[0]).ended });
  else if (!start?.state.running) ui.hint("Waiting for a turn. Ctrl-C stops.");
  const print = ui.isJson ? jsonPrinter(workspace, ui, flags) : textPrinter(workspace, ui, flags, start);
  const following = { isPinned: flags.session !== undefined, withRunning: !ui.isJson || flags.running === true };
  for await (const news of followTurns(workspace, start, following)) {
    print(news);
    if (!ui.hasReader) return;
  }
}

export default command({
  usage: "[RANGE | --running] [-p] [--full] [--follow]\n[TURN] --sub-agent N [--full]\nTURN:PATH",
  details:
    "Prints each turn's conversation, with what each tool call changed. RANGE is a turn or A..B, with both ends. The\n" +
    "default is the running turn, or else the newest; with --json, the newest that has ended. TURN:PATH prints a file\n" +
    "as that turn left it.",
  maxArgs: 1,
  highlights: true,
  options: OPTIONS,
  examples: [
    "mendcode show",
    "mendcode show 2..4 -p",
    "mendcode show 3:src/login.ts",
    "mendcode show 2 --sub-agent 1",
    "mendcode show --follow",
  ],
  async run(context) {
    const {
      host,
      args: [name],
      flags,
    } = context;
    const subAgent = flags["sub-agent"];
    if (subAgent !== undefined && (flags.follow || flags.patch))
      throw new UsageError("--sub-agent does not go with --follow or --patch.");
    if (flags.running && name !== undefined) throw new UsageError("Give either a turn or --running.");
    const workspace = await openConfigured(host);
    const awaitsSession =
      flags.follow && (name ?? flags.session ?? currentSessionId(workspace.repository)) === undefined;
    const journal = awaitsSession ? undefined : repairAndOpen(workspace, flags.session);
    const file = journal && splitTurnAndPath(journal, name);
    if (file) await printFile(context, journal, file.turn, worktreePaths(workspace, [file.path])[0] ?? "");
    else if (journal && subAgent !== undefined) printSubAgent(context, workspace, journal, subAgent);
    else if (journal && !flags.follow) await printTurns(context, workspace, journal, chosenTurns(context, journal));
    else await follow(context, workspace, journal);
  },
});
