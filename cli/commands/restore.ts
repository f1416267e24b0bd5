import { revertJson } from "../../core/history/json";
import { restorePaths } from "../../core/history/restore-paths";
import { openWorkspace } from "../../core/record/lock";
import { command, UsageError } from "../framework/command";
import { headline, showFiles } from "../render/report";
import { MOVE_OPTIONS } from "../shared/conflicts";
import { worktreePaths } from "../shared/paths";

export default command({
  usage: "TURN [--before] [--dry-run] -- PATH…",
  details:
    "Whoever has changed them since, and protected files too. A folder loses the files that it did not have then.\n" +
    "The result is a new turn, so `undo` takes it back.",
  maxArgs: 1,
  takesRest: true,
  options: {
    before: { help: "As they were before the turn, and not after it" },
    force: { help: "Also overwrite a database that a program seems to have open" },
    "dry-run": MOVE_OPTIONS["dry-run"],
  },
  examples: ["mendcode restore 3 -- src/api.ts", "mendcode restore last --before -- .env docs"],
  async run({ host, ui, args: [turn], rest, flags }) {
    if (turn === undefined || rest.length === 0)
      throw new UsageError("Name a turn, and after `--` the files or folders to restore.");
    const { session, before, force, "dry-run": dryRun } = flags;
    const workspace = await openWorkspace(host);
    const paths = worktreePaths(workspace, rest);
    const report = restorePaths(workspace, { session, turn, before, paths, force, dryRun });
    const when = `${before ? "before" : "after"} turn ${report.turns[0]?.number}`;
    ui.result(revertJson(report, dryRun), () => [
      `${headline(report, dryRun, "restore", "restored")} the files as they were ${when}`,
      ...showFiles(report, ui.colors, dryRun),
    ]);
    const ignored = report.protected?.some(({ result }) => result === "restored") ? " --ignored" : "";
    if (!dryRun) ui.hint(`This is turn ${report.turn}. Run \`mendcode undo${ignored}\` to take it back.`);
  },
});
