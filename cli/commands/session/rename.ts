import { titleOf } from "../../../core/model/state";
import { renameSession } from "../../../core/organise/rename";
import { command, openConfigured, UsageError } from "../../command";
import { inert } from "../../ui";
import { targetOf } from "./target";

export default command({
  usage: "[SESSION] TITLE",
  details:
    "A title names its session wherever a SESSION is asked for. With an empty one, the first prompt stands in again.",
  maxArgs: 2,
  options: {},
  examples: ["mendcode session rename 'Rate limits'", "mendcode session rename 3fa9c1 'First attempt'"],
  async run({ host, ui, args, flags }) {
    if (args.length === 0) throw new UsageError("Give the new title.");
    const { head } = renameSession(await openConfigured(host), targetOf(flags, args.at(-2)), args.at(-1));
    const title = titleOf(head);
    ui.result({ session: head.id, title }, () => [
      head.title ? `Renamed session ${head.id}: ${inert(title)}` : `Session ${head.id} has no title of its own now.`,
    ]);
  },
});
