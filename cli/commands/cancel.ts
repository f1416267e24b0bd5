import { openWorkspace } from "../../core/record/lock";
import { cancelTurn } from "../../core/send/control";
import { cancelledJson } from "../../core/send/json";
import { command } from "../framework/command";
import { nameSessionById } from "../render/session-name";
import { hintAtHeld } from "../shared/sending";

export default command({
  usage: "[SESSION]",
  details:
    "The turn is recorded with what it has done so far, and the commands that it started are ended.\n" +
    "Queued prompts are held until you send again.",
  maxArgs: 1,
  options: {},
  examples: ["mendcode cancel", "mendcode cancel 3fa9c1"],
  async run({ host, ui, args: [name], flags }) {
    const workspace = await openWorkspace(host);
    const cancelled = await cancelTurn(workspace, name ?? flags.session);
    const { session, last, queued, wasRunning } = cancelled;
    ui.result(cancelledJson(cancelled), () => {
      if (!last)
        return [
          wasRunning
            ? "Cancelled before a turn began."
            : `No turn of session ${nameSessionById(workspace.repository, session)} is running.`,
        ];
      return [last.outcome === "completed" ? `Turn ${last.turn} had just completed.` : `Cancelled turn ${last.turn}.`];
    });
    if (last) ui.hint("Its changes stay. `mendcode undo` takes them back.");
    hintAtHeld(ui, queued);
  },
});
