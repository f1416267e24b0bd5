import { applyTurns } from "../../core/history/apply";
import { revertJson } from "../../core/history/json";
import { openWorkspace } from "../../core/record/lock";
import { nameTurns } from "../../core/store/find-turn";
import { command, UsageError } from "../framework/command";
import { headline, showFiles } from "../render/report";
import { IGNORED_OPTION, MOVE_OPTIONS, withConflictChoice } from "../shared/conflicts";
import { inert } from "../terminal/ui";

export default command({
  usage: "RANGE [--from SESSION] [--ignored] [--force] [--dry-run]",
  details:
    "Makes the turns' own changes in these files, by three-way merge. They may be undone, or another session's.\n" +
    "The result is a new turn, so `undo` takes it back.",
  maxArgs: 1,
  options: {
    from: { value: "SESSION", help: "The session that has the turns (default: this one)" },
    ...IGNORED_OPTION,
    ...MOVE_OPTIONS,
    merge: { help: "Keep other changes to the same files (the default)" },
  },
  examples: ["mendcode apply 3", "mendcode apply 2..4 --from 3fa9c1"],
  async run({ host, ui, args: [range], flags }) {
    if (range === undefined) throw new UsageError("Name the turns to apply, such as 3 or 2..4.");
    const { session, from, "dry-run": dryRun } = flags;
    const workspace = await openWorkspace(host);
    const report = await withConflictChoice(ui, flags, (options) =>
      applyTurns(workspace, { session, from, range, ...options }),
    );
    const named = nameTurns(report.turns.map(({ number }) => number));
    ui.result(revertJson(report, dryRun), () => [
      `${headline(report, dryRun, "apply", "applied")} ${named}: ${inert(report.turns[0]?.preview ?? "")}`,
      ...showFiles(report, ui.colors, dryRun, "update"),
    ]);
    if (!dryRun) ui.hint(`This is turn ${report.turn}. Run \`mendcode undo\` to take it back.`);
  },
});
