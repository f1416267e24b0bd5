import { revertJson } from "../../core/history/json";
import { revert } from "../../core/history/revert";
import { openWorkspace } from "../../core/record/lock";
import { command, UsageError } from "../framework/command";
import { headline, showFiles } from "../render/report";
import { IGNORED_OPTION, MOVE_OPTIONS, withConflictChoice } from "../shared/conflicts";
import { worktreePaths } from "../shared/paths";
import { inert } from "../terminal/ui";

export default command({
  usage: "TURN [--ignored] [--force] [--dry-run] [-- PATH…]",
  details: "Later changes to the same files are kept by three-way merge. A revert is a turn, so `undo` takes it back.",
  maxArgs: 1,
  takesRest: true,
  options: {
    ...IGNORED_OPTION,
    ...MOVE_OPTIONS,
    merge: { help: "Keep later changes to the same files (the default)" },
  },
  examples: ["mendcode revert 2", "mendcode revert 2 -- src/api.ts docs"],
  async run({ host, ui, args: [turn], rest, flags }) {
    if (turn === undefined) throw new UsageError("Name the turn to revert.");
    const { session, "dry-run": dryRun } = flags;
    const workspace = await openWorkspace(host);
    const paths = worktreePaths(workspace, rest);
    const report = await withConflictChoice(ui, flags, (options) =>
      revert(workspace, { session, turn, paths, ...options }),
    );
    const [target] = report.turns;
    ui.result(revertJson(report, dryRun), () => [
      `${headline(report, dryRun, "revert", "reverted")} turn ${target?.number}: ${inert(target?.preview ?? "")}`,
      ...showFiles(report, ui.colors, dryRun),
    ]);
    if (!dryRun) ui.hint(`This is turn ${report.turn}. Run \`mendcode undo\` to take it back.`);
  },
});
