import { reportJson } from "../../core/history/json";
import { redo } from "../../core/history/redo";
import { openWorkspace } from "../../core/record/lock";
import { nameTurns } from "../../core/store/find-turn";
import { command } from "../framework/command";
import { headline, showFiles } from "../render/report";
import { IGNORED_OPTION, MOVE_OPTIONS, withConflictChoice } from "../shared/conflicts";
import { inert } from "../terminal/ui";

export default command({
  usage: "[--all] [--ignored] [--merge | --force] [--dry-run]",
  details: "A new turn ends redo. Hand edits and labels do not.",
  maxArgs: 0,
  options: { all: { help: "Redo every undo, not just the last" }, ...IGNORED_OPTION, ...MOVE_OPTIONS },
  examples: ["mendcode redo", "mendcode redo --all"],
  async run({ host, ui, flags }) {
    const { session, all, "dry-run": dryRun } = flags;
    const report = await withConflictChoice(ui, flags, async (options) =>
      redo(await openWorkspace(host), { session, all, ...options }),
    );
    const turns = nameTurns(report.turns.map(({ number }) => number));
    ui.result(reportJson(report, dryRun), () => [
      `${headline(report, dryRun, "redo", "redid")} ${turns}: ${inert(report.turns[0]?.preview ?? "")}`,
      ...showFiles(report, ui.colors, dryRun),
    ]);
    if (report.canRedo && !dryRun) ui.hint("There is more to redo.");
  },
});
