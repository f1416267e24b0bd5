import { patchesBetweenTurns, patchesOfTurn } from "../../core/changes/diff";
import { openSession } from "../../core/record/open-session";
import { findTurn } from "../../core/store/find-turn";
import { command, openConfigured } from "../framework/command";
import { changesJson, patchText, showPatches, showStat } from "../render/patch";

export default command({
  usage: "[TURN [TURN]] [--stat]",
  details:
    "With one turn (default: the newest), what happened during it. With two, from the files after the first\n" +
    "to those after the second.",
  maxArgs: 2,
  options: { stat: { help: "Only count the files and lines" } },
  examples: ["mendcode diff", "mendcode diff 2 5 --stat"],
  async run({ host, ui, args: [first, second], flags }) {
    const workspace = await openConfigured(host);
    const { objects } = workspace.repository;
    const journal = openSession(workspace, flags.session);
    const from = findTurn(journal, first);
    const to = second === undefined ? undefined : findTurn(journal, second);
    const patches = to ? patchesBetweenTurns(objects, from, to) : patchesOfTurn(objects, from);
    const patch = flags.stat || !ui.isJson ? undefined : patchText(patches);
    const turns = to ? [from.number, to.number] : [from.number];
    ui.result({ session: journal.id, turns, changes: changesJson(patches), patch }, () =>
      (flags.stat ? showStat : showPatches)(patches, ui.colors),
    );
    if (!from.spans[0].hasSnapshot) ui.hint(`Turn ${from.number} has no snapshot, so what it changed is not known.`);
    else if (patches.length === 0) ui.hint(to ? "The files are the same." : `Turn ${from.number} changed no files.`);
  },
});
