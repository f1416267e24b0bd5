import { titleOf } from "../../../core/model/state";
import type { TitleJson } from "../../../core/organise/json";
import { renameSession } from "../../../core/organise/rename";
import { repairAndOpen } from "../../../core/record/open-session";
import type { Workspace } from "../../../core/store/workspace";
import { command, openConfigured, UsageError } from "../../framework/command";
import { inert, type Ui } from "../../terminal/ui";
import { targetOf } from "./target";

function renamed(session: string, title: string): string {
  return `Renamed session ${session}: ${inert(title)}`;
}

async function renameByModel(workspace: Workspace, name: string | undefined, ui: Ui): Promise<void> {
  const journal = repairAndOpen(workspace, name);
  const { renameAutomatically } = await import("../../../core/drivers/engine/title");
  const { title, applied } = await renameAutomatically(workspace, journal);
  ui.result({ session: journal.id, title, applied } satisfies TitleJson, () => [
    applied
      ? renamed(journal.id, title)
      : `Session ${journal.id} was renamed meanwhile, and keeps that title: ${inert(title)}`,
  ]);
}

export default command({
  usage: "[SESSION] TITLE\n[SESSION] --auto",
  details:
    "A title names its session wherever a SESSION is asked for. With an empty one, the first prompt stands in again.",
  maxArgs: 2,
  options: { auto: { help: "Have engine.smallModel, or else engine.model, write it from the conversation" } },
  examples: ["mendcode session rename 'Rate limits'", "mendcode session rename 3fa9c1 --auto"],
  async run({ host, ui, args, flags }) {
    if (args.length === (flags.auto ? 2 : 0)) throw new UsageError("Give either the new title or --auto.");
    const workspace = await openConfigured(host);
    if (flags.auto) {
      await renameByModel(workspace, targetOf(flags, args[0]), ui);
      return;
    }
    const { state } = renameSession(workspace, targetOf(flags, args.at(-2)), args.at(-1));
    const title = titleOf(state);
    ui.result({ session: state.id, title } satisfies TitleJson, () => [
      state.title ? renamed(state.id, title) : `Session ${state.id} has no title of its own now.`,
    ]);
  },
});
