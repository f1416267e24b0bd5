import { openSession } from "../../../core/history/open-session";
import { homeElsewhere } from "../../../core/history/sessions";
import { deleteSession, requireDeletable } from "../../../core/organise/delete";
import { describeSession } from "../../../core/organise/describe";
import { command, openConfigured } from "../../command";
import { CONFIRM_OPTIONS, confirmDeletion } from "../../confirm";
import { count, showPath } from "../../render/text";
import { inert } from "../../ui";
import { targetOf } from "./target";

export default command({
  usage: "[SESSION] [--dry-run | --yes]",
  details:
    "Your files and its forks stay. It leaves the search index, and a fetch does not bring it back.\n" +
    "To put it away and lose nothing, use `session archive`.",
  maxArgs: 1,
  options: CONFIRM_OPTIONS,
  examples: ["mendcode session delete 3fa9c1"],
  async run({ host, ui, args: [typed], flags }) {
    const workspace = await openConfigured(host);
    const { id, title, turns, pinned, forks } = await describeSession(openSession(workspace, targetOf(flags, typed)));
    const worktree = homeElsewhere(workspace.repository, id);
    const json = { session: id, title, turns, forks, worktree };
    const described = `${pinned ? "pinned " : ""}session ${id} (${count(turns, "turn")})${title && `: ${inert(title)}`}`;
    const staying = [
      ...(forks.length > 0 ? [`Its forks keep the turns that they share with it: ${forks.join(", ")}`] : []),
      ...(worktree ? [`Its worktree stays: ${inert(showPath(worktree))}`] : []),
    ];
    const preview = [`This would delete ${described}`, ...staying];
    if (flags["dry-run"]) {
      ui.result({ ...json, dryRun: true }, () => preview);
      return;
    }
    requireDeletable(workspace, id);
    if (!flags.yes) ui.print(preview.join("\n"));
    await confirmDeletion(ui, flags.yes, "Delete it for good?");
    deleteSession(workspace, id);
    const hint = "Its objects are still stored. `mendcode gc` frees those that nothing else needs.";
    ui.result({ ...json, deleted: true, hint }, () => [`Deleted ${described}`, ...(flags.yes ? staying : [])]);
    ui.hint(hint);
  },
});
