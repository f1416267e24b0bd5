import { switchJson } from "../../core/forks/json";
import { switchSession } from "../../core/forks/switch";
import { openWorkspace } from "../../core/record/lock";
import { command, UsageError } from "../framework/command";
import { showFiles } from "../render/report";
import { nameSessionById } from "../render/session-name";
import { MOVE_OPTIONS, withConflictChoice } from "../shared/conflicts";
import { hasScreen, pickSession } from "../shared/picker";

export default command({
  usage: "[SESSION] [--merge | --force] [--keep-files] [--dry-run]",
  details:
    "Within a family the files move too, under the rules of `undo`, and your own edits stay.\nTo an unrelated session, only the current session changes. With no SESSION, a terminal offers a list.",
  maxArgs: 1,
  options: { "keep-files": { help: "Leave the files as they are" }, ...MOVE_OPTIONS },
  examples: ["mendcode switch 3fa9c1", "mendcode switch 'With a cache' --dry-run"],
  async run({ host, ui, args: [typed], flags }) {
    const { session: named, "keep-files": keepFiles, "dry-run": dryRun } = flags;
    const picked = async () =>
      (await hasScreen(ui, host.env)) ? pickSession(await openWorkspace(host), "Switch to", "switch") : undefined;
    const name = typed ?? named ?? (await picked());
    if (name === undefined)
      throw new UsageError("Name the session to switch to.", "`mendcode tree` and `mendcode sessions` list them.");
    const result = await withConflictChoice(ui, flags, async (options) =>
      switchSession(await openWorkspace(host), name, { ...options, keepFiles }),
    );
    const { session, previous, movesFiles } = result;
    const titled = nameSessionById((await openWorkspace(host)).repository, session);
    ui.result(switchJson(result, dryRun), () => [
      session === previous
        ? `Session ${titled} is already the current one.`
        : `${dryRun ? "Would switch" : "Switched"} to session ${titled}${movesFiles ? "" : ", leaving the files as they are"}`,
      ...showFiles(result, ui.colors, dryRun),
    ]);
  },
});
