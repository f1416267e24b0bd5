import { nameSession } from "../../../core/model/session-name";
import type { Changed } from "../../../core/organise/change";
import type { ArchivedJson } from "../../../core/organise/json";
import { archiveSession } from "../../../core/organise/settle";
import { command, openConfigured } from "../../framework/command";
import { showTime } from "../../terminal/text";
import type { Ui } from "../../terminal/ui";
import { targetOf } from "./target";

export function reportArchived(ui: Ui, verb: string, { state, isChanged }: Changed): void {
  const { id, archived } = state;
  ui.result({ session: id, archivedAt: archived?.at, reason: archived?.reason } satisfies ArchivedJson, () => [
    archived && !isChanged
      ? `Session ${nameSession(state)} has been settled since ${showTime(archived.at)}.`
      : `${verb} session ${nameSession(state)}.`,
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
