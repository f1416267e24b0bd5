import { removeForkWorktree } from "../../core/family/remove-worktree";
import { pinSession } from "../../core/history/pin";
import { command, openConfigured, UsageError } from "../command";
import { showPath } from "../render/text";

export default command({
  usage: "pin [SESSION]\nunpin [SESSION]\nremove-worktree [SESSION] [--ignored]",
  details:
    "`gc --older-than` never removes a pinned session. A fork's worktree is removed only if all that is in it\n" +
    "has been recorded; the session stays.",
  maxArgs: 2,
  options: { ignored: { help: "remove-worktree: delete ignored files too, such as installed dependencies" } },
  examples: ["mendcode session pin", "mendcode session remove-worktree 3fa9c1"],
  async run({ host, ui, args: [action, typed], flags }) {
    const name = typed ?? flags.session;
    if (action === "remove-worktree") {
      const removed = await removeForkWorktree(await openConfigured(host), name, flags.ignored ?? false);
      ui.result(removed, () => [
        `Removed ${showPath(removed.directory)}. Session ${removed.session} keeps all its turns.`,
      ]);
      return;
    }
    if (action !== "pin" && action !== "unpin")
      throw new UsageError("Say `session pin`, `unpin` or `remove-worktree`.");
    if (flags.ignored) throw new UsageError(`\`session ${action}\` does not take --ignored.`);
    const pinned = action === "pin";
    const session = pinSession(await openConfigured(host), name, pinned);
    ui.result({ session, pinned }, () => [`${pinned ? "Pinned" : "Unpinned"} session ${session}.`]);
  },
});
