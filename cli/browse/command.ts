import { repairAndOpen } from "../../core/record/open-session";
import { currentSessionId } from "../../core/store/local";
import { sessionIds } from "../../core/store/sessions";
import { nothingRecorded } from "../../core/store/workspace";
import { command, openConfigured, UsageError } from "../framework/command";
import { hasScreen } from "../shared/picker";

export default command({
  usage: "[SESSION]",
  details:
    "Sessions, forks and turns as a tree, beside the conversation and the diff. Type to search. Enter offers undo,\n" +
    "fork, label, copy, merge, resume, export, pin, tag, rename, archive and recap, and nothing changes your files\n" +
    "without asking. Ctrl-T counts or hides tool calls. Esc leaves.",
  maxArgs: 1,
  highlights: true,
  options: {},
  examples: ["mendcode browse", "mendcode browse 3fa9c1"],
  async run({ host, ui, args, flags }) {
    if (!(await hasScreen(ui, host.env)))
      throw new UsageError(
        ui.isJson ? "`browse` has no JSON form." : "`browse` needs a terminal.",
        "`mendcode tree`, `timeline`, `show` and `search` print the same history.",
      );
    const workspace = await openConfigured(host);
    if (sessionIds(workspace.repository).length === 0) throw nothingRecorded();
    const name = args[0] ?? flags.session;
    const session = name === undefined ? currentSessionId(workspace.repository) : repairAndOpen(workspace, name).id;
    return (await import("./browser")).browse(workspace, ui, session);
  },
});
