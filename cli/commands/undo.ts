import { findAdapter } from "../../core/agents/registry";
import { UserError } from "../../core/base/errors";
import { IN_CHAT_VARIABLE } from "../../core/base/variables";
import { reportJson } from "../../core/history/json";
import type { Report } from "../../core/history/report";
import { undo } from "../../core/history/undo";
import { openWorkspace } from "../../core/record/lock";
import { nameTurns } from "../../core/store/find-turn";
import { command, exclusive, wholeNumber } from "../framework/command";
import { headline, showFiles } from "../render/report";
import { IGNORED_OPTION, MOVE_OPTIONS, withConflictChoice } from "../shared/conflicts";
import { indent } from "../terminal/text";
import { inert } from "../terminal/ui";

function whatWasUndone({ turns, part, wasUndone }: Report): string {
  if (wasUndone) return `the protected files of ${nameTurns(turns.map(({ number }) => number))}`;
  const [first, ...later] = turns.map(({ number }) => number);
  if (!part) return nameTurns(turns.map(({ number }) => number));
  return `turn ${first} from call ${part} on${later.length > 0 ? `, and ${nameTurns(later)}` : ""}`;
}

export default command({
  usage: "[TURN] [--part N] [--ignored] [--merge | --force] [--keep-files] [--cancel] [--dry-run]",
  details:
    "TURN is a number, a label, or the start of a turn's id or commit. Only the turns' own changes are reversed.\n" +
    "If a file has changed since, nothing is done unless you choose --merge or --force.\n" +
    "Ignored files that a turn deleted come back. Those that it changed need --ignored, which also works afterwards.",
  maxArgs: 1,
  options: {
    part: { value: "N", help: "Keep the turn, and put the files back to before its Nth tool call" },
    "keep-files": { help: "Take back the conversation only" },
    cancel: { help: "Stop a running turn first" },
    ...IGNORED_OPTION,
    ...MOVE_OPTIONS,
  },
  examples: ["mendcode undo", "mendcode undo 3 --dry-run", "mendcode undo --merge", "mendcode undo 4 --part 2"],
  async run({ host, ui, args: [turn], flags }) {
    exclusive(flags, "part", "keep-files");
    exclusive(flags, "ignored", "keep-files");
    exclusive(flags, "cancel", "dry-run");
    const target = {
      session: flags.session,
      turn,
      part: wholeNumber("part", flags.part),
      keepFiles: flags["keep-files"],
    };
    const dryRun = flags["dry-run"];
    if (flags.cancel) {
      const { cancelTurn } = await import("../../core/send/control");
      const { wasRunning, last } = await cancelTurn(await openWorkspace(host), flags.session);
      // The user meant the cancelled turn, which never began. Going on would undo the turn before it.
      if (wasRunning && !last && turn === undefined)
        throw new UserError(
          "nothing_to_undo",
          "The turn was cancelled before it began.",
          "Its prompt is held: see `mendcode queue`.",
        );
    }
    const report = await withConflictChoice(ui, flags, async (options) =>
      undo(await openWorkspace(host), { ...target, ...options }),
    );
    const { prompt, turns, part } = report;
    ui.result(reportJson(report, dryRun), () => [
      `${headline(report, dryRun, "undo", "undid")} ${whatWasUndone(report)}: ${inert(turns[0]?.preview ?? "")}`,
      ...showFiles(report, ui.colors, dryRun),
      ...(part || dryRun || report.wasUndone || turns[0]?.kind !== "turn" || prompt.trim() === turns[0]?.preview
        ? []
        : ["The prompt was:", ...indent(inert(prompt))]),
    ]);
    const advice = report.rememberedBy?.some((name) => findAdapter(name))
      ? ", or `mendcode resume` makes it forget"
      : "";
    if (report.rememberedBy?.length && !host.env[IN_CHAT_VARIABLE])
      ui.hint(`The model still remembers it. The next prompt tells it${advice}.`);
    if (dryRun || (report.wasUndone && !report.copy)) return;
    const redo = flags.ignored ? "redo --ignored" : "redo";
    ui.hint(`Run \`mendcode ${report.wasUndone ? `recover ${report.copy}` : redo}\` to bring it back.`);
  },
});
