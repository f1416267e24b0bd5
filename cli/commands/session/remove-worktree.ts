import { removeForkWorktree } from "../../../core/forks/remove-worktree";
import { quotePath } from "../../../git/base/quote-path";
import { command, openConfigured } from "../../framework/command";
import { nameSessionById } from "../../render/session-name";
import { targetOf } from "./target";

export default command({
  usage: "[SESSION] [--ignored]",
  details: "It is removed only if all that is in it has been recorded.",
  maxArgs: 1,
  options: { ignored: { help: "Delete ignored files too, such as installed dependencies" } },
  examples: ["mendcode session remove-worktree 3fa9c1"],
  async run({ host, ui, args: [typed], flags }) {
    const workspace = await openConfigured(host);
    const removed = await removeForkWorktree(workspace, targetOf(flags, typed), flags.ignored ?? false);
    ui.result(removed, () => [
      `Removed ${quotePath(removed.directory)}. Session ${nameSessionById(workspace.repository, removed.session)} keeps all its turns.`,
    ]);
  },
});
