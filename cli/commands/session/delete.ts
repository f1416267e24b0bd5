import { asUserError } from "../../../core/base/errors";
import { deleteSession, deleteUnreadable, findDeletable, requireDeletable } from "../../../core/organise/delete";
import { deletionJson } from "../../../core/organise/json";
import { describeSession, type SessionDetails } from "../../../core/query/describe";
import { repairAndOpen } from "../../../core/record/open-session";
import { sessionIds } from "../../../core/store/sessions";
import type { Workspace } from "../../../core/store/workspace";
import { quotePath } from "../../../git/base/quote-path";
import { command, openConfigured } from "../../framework/command";
import { CONFIRM_OPTIONS, confirmDeletion } from "../../shared/confirm";
import { count } from "../../terminal/text";
import { inert } from "../../terminal/ui";
import { targetOf } from "./target";

/** Undefined if the journal is damaged or gone. */
async function detailsOf(workspace: Workspace, id: string): Promise<SessionDetails | undefined> {
  try {
    return sessionIds(workspace.repository).includes(id)
      ? await describeSession(repairAndOpen(workspace, id))
      : undefined;
  } catch (error) {
    if (asUserError(error)?.code !== "damaged") throw error;
    return undefined;
  }
}

function inWords(id: string, details: SessionDetails | undefined): string {
  if (!details) return `session ${id}, whose journal cannot be read`;
  const { pinned, turns, title } = details;
  return `${pinned ? "pinned " : ""}session ${id} (${count(turns, "turn")})${title && `: ${inert(title)}`}`;
}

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
    const id = findDeletable(workspace.repository, targetOf(flags, typed));
    const details = await detailsOf(workspace, id);
    const json = deletionJson(workspace.repository, id, details);
    const { forks, worktree } = json;
    const described = inWords(id, details);
    const staying = [
      ...(forks.length > 0 ? [`Its forks keep the turns that they share with it: ${forks.join(", ")}`] : []),
      ...(worktree ? [`Its worktree stays: ${inert(quotePath(worktree))}`] : []),
    ];
    const mending = details ? [] : ["`mendcode doctor --fix` may be able to mend it instead."];
    const preview = [`This would delete ${described}`, ...staying, ...mending];
    if (flags["dry-run"]) {
      ui.result({ ...json, dryRun: true }, () => preview);
      return;
    }
    if (details) requireDeletable(workspace, id);
    if (!flags.yes) ui.print(preview.join("\n"));
    await confirmDeletion(ui, flags.yes, "Delete it for good?");
    (details ? deleteSession : deleteUnreadable)(workspace, id);
    const hint = "Its objects are still stored. `mendcode gc` frees those that nothing else needs.";
    ui.result({ ...json, deleted: true, hint }, () => [`Deleted ${described}`, ...(flags.yes ? staying : [])]);
    ui.hint(hint);
  },
});
