import { nameSession } from "../../../core/model/session-name";
import type { PinnedJson } from "../../../core/organise/json";
import { pinSession } from "../../../core/organise/pin";
import type { Command } from "../../framework/command";
import { command, openConfigured } from "../../framework/command";
import { targetOf } from "./target";

export function pinCommand(pinned: boolean): Command {
  return command({
    usage: "[SESSION]",
    details: "A pinned session is never settled by its rules, nor removed by `gc --older-than`.",
    maxArgs: 1,
    options: {},
    examples: [`mendcode session ${pinned ? "pin" : "unpin"} 3fa9c1`],
    async run({ host, ui, args: [typed], flags }) {
      const { state } = pinSession(await openConfigured(host), targetOf(flags, typed), pinned);
      ui.result({ session: state.id, pinned } satisfies PinnedJson, () => [
        `${pinned ? "Pinned" : "Unpinned"} session ${nameSession(state)}.`,
      ]);
      if (pinned && state.archived) ui.hint(`It is listed as settled until \`mendcode session restore ${state.id}\`.`);
    },
  });
}

export default pinCommand(true);
