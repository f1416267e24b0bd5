import { nameSession } from "../../../core/model/session-name";
import type { RestoredJson } from "../../../core/organise/json";
import { restoreSession } from "../../../core/organise/settle";
import { command, openConfigured } from "../../framework/command";
import { targetOf } from "./target";

export default command({
  usage: "[SESSION]",
  details: "Its rules do not settle it again, unless you set them anew.",
  maxArgs: 1,
  options: {},
  examples: ["mendcode session restore 3fa9c1"],
  async run({ host, ui, args: [typed], flags }) {
    const { state, isChanged } = restoreSession(await openConfigured(host), targetOf(flags, typed));
    ui.result({ session: state.id, restored: isChanged } satisfies RestoredJson, () => [
      isChanged ? `Restored session ${nameSession(state)}.` : `Session ${nameSession(state)} is not settled.`,
    ]);
  },
});
