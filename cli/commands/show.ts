import { UserError } from "../../core/base/errors";
import { nameSession } from "../../core/model/session-name";
import type { Item } from "../../core/model/transcript";
import { queryFile, splitTurnAndPath } from "../../core/query/file-at-turn";
import { describeTurn, projectFolders } from "../../core/query/show";
import { querySubAgent } from "../../core/query/sub-agents";
import { followTurns } from "../../core/record/follow";
import { repairAndOpen } from "../../core/record/open-session";
import { findTurn, findTurns, isRange } from "../../core/store/find-turn";
import type { Journal } from "../../core/store/journal";
import { currentSessionId } from "../../core/store/local";
import { readTranscript } from "../../core/store/turn-commit";
import type { Workspace } from "../../core/store/workspace";
import { isBinary } from "../../git/base/text";
import { type Context, command, type Options, openConfigured, UsageError } from "../framework/command";
import { showSubAgent, showTurn } from "../render/shown-turn";
import { worktreePaths } from "../shared/paths";
import { inert, isTerminal, writeAll } from "../terminal/ui";

const OPTIONS = {
  patch: { short: "p", help: "End each turn with its whole patch" },
  full: { help: "Show all of each tool's input, output and diff" },
  follow: { help: "Go on printing turns as they end, until interrupted" },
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

function printTurns({ ui, flags }: ShowContext, journal: Journal, name: string | undefined): void {
  const shown = findTurns(journal, name).map((turn) => describeTurn(journal, turn, ui.isJson && flags.patch));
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
}

function printSubAgent({ ui, flags }: ShowContext, journal: Journal, turn: string | undefined, name: string): void {
  if (isRange(journal, turn)) throw new UsageError("--sub-agent needs one turn, not a range.");
  const log = querySubAgent(journal, findTurn(journal, turn), name);
  const style = { colors: ui.colors, width: ui.width, full: flags.full ?? false, folders: projectFolders(journal) };
  ui.result(log, () => [showSubAgent(log, style)]);
}

/** A reply that a hook reported first gets another id once the agent's log has it. */
function identityOf({ kind, itemId, text }: Item): string {
  return kind === "tool" ? itemId : `${kind} ${text.trim()}`;
}

async function follow(context: ShowContext, workspace: Workspace, start: Journal | undefined): Promise<void> {
  const { ui, args, flags } = context;
  ui.dropPager();
  if (start && (args.length > 0 || start.state.last > 0)) printTurns(context, start, args[0]);
  else ui.hint("Waiting for a turn to end. Ctrl-C stops.");
  let session = start?.id;
  for await (const { journal, turn, earlier } of followTurns(workspace, start, flags.session !== undefined)) {
    const shown = describeTurn(journal, turn, ui.isJson && flags.patch);
    const known = new Set(earlier && readTranscript(journal.repository.objects, earlier).items.map(identityOf));
    const items = shown.json.items.filter((item) => !known.has(identityOf(item)));
    if (earlier && items.length === 0) continue;
    const heading = journal.id === session ? [] : [ui.colors.bold(`Session ${nameSession(journal.state)}`), ""];
    ui.result(shown.json, () => ["", ...heading, ...showTurn({ ...shown, json: { ...shown.json, items } }, ui, flags)]);
    if (!ui.hasReader) return;
    session = journal.id;
  }
}

export default command({
  usage: "[RANGE] [-p] [--full] [--follow]\n[TURN] --sub-agent N [--full]\nTURN:PATH",
  details:
    "Prints each turn's conversation, with what each tool call changed. RANGE is a turn (default: the newest) or A..B,\n" +
    "with both ends. TURN:PATH prints a file as that turn left it.",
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
    const workspace = await openConfigured(host);
    const awaitsSession =
      flags.follow && (name ?? flags.session ?? currentSessionId(workspace.repository)) === undefined;
    const journal = awaitsSession ? undefined : repairAndOpen(workspace, flags.session);
    const file = journal && splitTurnAndPath(journal, name);
    if (file) await printFile(context, journal, file.turn, worktreePaths(workspace, [file.path])[0] ?? "");
    else if (journal && subAgent !== undefined) printSubAgent(context, journal, name, subAgent);
    else if (journal && !flags.follow) printTurns(context, journal, name);
    else await follow(context, workspace, journal);
  },
});
