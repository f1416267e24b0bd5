import { nameUpToFive } from "../../core/base/errors";
import { recoverJson } from "../../core/history/json";
import { recover } from "../../core/history/recover";
import { querySafetyCopies } from "../../core/query/safety-copies";
import { openWorkspace } from "../../core/record/lock";
import { findSessionId } from "../../core/store/sessions";
import type { Workspace } from "../../core/store/workspace";
import { quotePath } from "../../git/base/quote-path";
import { command, UsageError, wholeNumber } from "../framework/command";
import { headline, showFiles } from "../render/report";
import { MOVE_OPTIONS, withConflictChoice } from "../shared/conflicts";
import { worktreePaths } from "../shared/paths";
import { showTime, table } from "../terminal/text";
import { inert, type Ui } from "../terminal/ui";

function list({ repository }: Workspace, ui: Ui, limit: number, sessionName: string | undefined): void {
  const only = sessionName === undefined ? undefined : findSessionId(repository, sessionName);
  const found = querySafetyCopies(repository, limit, only);
  const copies = [
    ...found.copies.map((copy) => ({ ...copy, before: `the ${inert(copy.reason)}` })),
    ...(found.protected ?? []).map((copy) => ({
      ...copy,
      before: copy.turn ? `turn ${copy.turn}` : "a change between turns",
    })),
  ];
  const rows = copies
    .sort((a, b) => b.at - a.at)
    .map(({ id, at, before, files, directory }) => [
      ui.colors.yellow(id),
      showTime(at),
      `before ${before}${directory === repository.root ? "" : ` in ${quotePath(directory)}`}`,
      nameUpToFive(files.map(quotePath)),
    ]);
  ui.result(found, () => (rows.length > 0 ? table(rows) : ["There are no safety copies yet."]));
  if (found.more) ui.hint("There are older ones; raise --limit to see them.");
  if (rows.length > 0) ui.hint("Run `mendcode recover ID` to put those files back.");
}

export default command({
  usage: "[--limit N]\nID [--merge | --force] [--dry-run] [-- PATH…]",
  details:
    "Before mendcode overwrites or removes a file, it saves a copy. Restoring one changes files only, not the session.\n" +
    "The list also has the earlier versions of protected files, whoever changed or deleted them.",
  maxArgs: 1,
  takesRest: true,
  options: { limit: { value: "N", help: "List the newest N copies (default: 20)" }, ...MOVE_OPTIONS },
  examples: ["mendcode recover", "mendcode recover 3fa9c1 --dry-run", "mendcode recover 3fa9c1 -- notes.md"],
  async run({ host, ui, args: [id], rest, flags }) {
    const workspace = await openWorkspace(host);
    if (id === undefined) {
      if (rest.length > 0) throw new UsageError("Name the safety copy to take those paths from.");
      list(workspace, ui, wholeNumber("limit", flags.limit) ?? 20, flags.session);
      return;
    }
    const dryRun = flags["dry-run"];
    const report = await withConflictChoice(ui, flags, (options) =>
      recover(workspace, id, worktreePaths(workspace, rest), options),
    );
    ui.result(recoverJson(report, dryRun), () => [
      `${headline(report, dryRun, "restore", "restored")} safety copy ${report.recovered}`,
      ...showFiles(report, ui.colors, dryRun),
    ]);
    if (report.copy) ui.hint(`What this replaced is in safety copy ${report.copy}.`);
  },
});
