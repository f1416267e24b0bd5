import { mergeJson } from "../../core/forks/json";
import { merge } from "../../core/forks/merge";
import { nameTurns } from "../../core/store/find-turn";
import { quotePath } from "../../git/base/quote-path";
import { command, exclusive, openConfigured } from "../framework/command";
import { headline, showFiles } from "../render/report";
import { nameSessionById } from "../render/session-name";

export default command({
  usage: "[FORK] [--into SESSION] [--context-only] [--markers] [--dry-run]",
  details:
    "Brings the fork's turns since its branch point, or since its last merge. The files are merged in the target's\nworktree, as a turn that `undo` takes back. A digest of the conversation goes to the model with the target's\nnext prompt. No model is called.",
  maxArgs: 1,
  options: {
    into: { value: "SESSION", help: "Merge into this session of the family (default: the fork's parent)" },
    "context-only": { help: "Bring the conversation and leave the files" },
    markers: { help: "Merge despite conflicts, and mark them in the files" },
    "dry-run": { help: "Show the diff and change nothing" },
  },
  examples: ["mendcode merge 3fa9c1", "mendcode merge --context-only", "mendcode merge 3fa9c1 --into 77b0e2 --markers"],
  async run({ host, ui, args: [fork], flags }) {
    exclusive(flags, "context-only", "markers");
    const { session, into, markers, "dry-run": dryRun } = flags;
    const workspace = await openConfigured(host);
    const report = await merge(workspace, { session, fork, into, markers, contextOnly: flags["context-only"], dryRun });
    const { source, turn, directory, digested, contextOnly } = report;
    const what = `${contextOnly ? "the conversation of " : ""}${nameTurns(report.turns.map(({ number }) => number))}`;
    const where = contextOnly || directory === workspace.repository.root ? "" : `, in ${quotePath(directory)}`;
    ui.result(mergeJson(report, dryRun), () => [
      `${headline(report, dryRun, "merge", "merged")} ${what} of ${nameSessionById(workspace.repository, source)} into ${nameSessionById(workspace.repository, report.session)}${turn ? ` as turn ${turn}` : ""}${where}`,
      ...showFiles(report, ui.colors, dryRun, "merge"),
    ]);
    if (!dryRun && digested > 0)
      ui.hint(
        `A digest reaches the model with the next prompt of session ${nameSessionById(workspace.repository, report.session)}.`,
      );
  },
});
