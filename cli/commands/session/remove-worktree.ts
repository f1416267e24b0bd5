import { removeForkWorktree } from "../../../core/family/remove-worktree";
import { command, openConfigured } from "../../command";
import { showPath } from "../../render/text";
import { targetOf } from "./target";

export default command({
  usage: "[SESSION] [--ignored]",
  details: "It is removed only if all that is in it has been recorded.",
  maxArgs: 1,
  options: { ignored: { help: "Delete ignored files too, such as installed dependencies" } },
  examples: ["mendcode session remove-worktree 3fa9c1"],
  async run({ host, ui, args: [typed], flags }) {
    const removed = await removeForkWorktree(
      await openConfigured(host),
      targetOf(flags, typed),
      flags.ignored ?? false,
    );
    ui.result(removed, () => [
      `Removed ${showPath(removed.directory)}. Session ${removed.session} keeps all its turns.`,
    ]);
  },
});
