import { pinSession } from "../../core/history/pin";
import { command, openConfigured, UsageError } from "../command";

export default command({
  usage: "pin [SESSION]\nunpin [SESSION]",
  details: "`gc --older-than` never removes a pinned session.",
  maxArgs: 2,
  options: {},
  examples: ["mendcode session pin", "mendcode session unpin 3fa9c1"],
  async run({ host, ui, args: [action, name], flags }) {
    if (action !== "pin" && action !== "unpin") throw new UsageError("Say `session pin` or `session unpin`.");
    const pinned = action === "pin";
    const session = pinSession(await openConfigured(host), name ?? flags.session, pinned);
    ui.result({ session, pinned }, () => [`${pinned ? "Pinned" : "Unpinned"} session ${session}.`]);
  },
});
