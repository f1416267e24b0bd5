import { restoreSession } from "../../../core/organise/settle";
import { command, openConfigured } from "../../command";
import { targetOf } from "./target";

export default command({
  usage: "[SESSION]",
  details: "Its rules do not settle it again, unless you set them anew.",
  maxArgs: 1,
  options: {},
  examples: ["mendcode session restore 3fa9c1"],
  async run({ host, ui, args: [typed], flags }) {
    const { head, isChanged } = restoreSession(await openConfigured(host), targetOf(flags, typed));
    ui.result({ session: head.id, restored: isChanged }, () => [
      isChanged ? `Restored session ${head.id}.` : `Session ${head.id} is not settled.`,
    ]);
  },
});
