import type { Changed } from "../../../core/organise/change";
import { archiveSession } from "../../../core/organise/settle";
import { command, openConfigured } from "../../command";
import { showTime } from "../../render/text";
import type { Ui } from "../../ui";
import { targetOf } from "./target";

export function reportArchived(ui: Ui, verb: string, { head: { id, archived }, isChanged }: Changed): void {
  ui.result({ session: id, archivedAt: archived?.at, reason: archived?.reason }, () => [
    archived && !isChanged
      ? `Session ${id} has been settled since ${showTime(archived.at)}.`
      : `${verb} session ${id}.`,
  ]);
  if (isChanged) ui.hint(`\`mendcode session restore ${id}\` makes it active again, and so does a new turn.`);
}

export default command({
  usage: "[SESSION]",
  details: "It is listed as settled. Every command still works on it.",
  maxArgs: 1,
  options: {},
  examples: ["mendcode session archive 3fa9c1"],
  async run({ host, ui, args: [typed], flags }) {
    reportArchived(ui, "Archived", archiveSession(await openConfigured(host), targetOf(flags, typed)));
  },
});
