import { queryDiff } from "../../core/query/diff";
import { repairAndOpen } from "../../core/record/open-session";
import { command, openConfigured } from "../framework/command";
import { showPatches, showStat } from "../render/patch";
import { showProtectedChanges } from "../render/protected";

export default command({
  usage: "[TURN [TURN]] [--stat]",
  details:
    "With one turn (default: the newest), what happened during it. With two, from the files after the first\n" +
    "to those after the second.",
  maxArgs: 2,
  options: { stat: { help: "Only count the files and lines" } },
  examples: ["mendcode diff", "mendcode diff 2 5 --stat"],
  async run({ host, ui, args: [first, second], flags }) {
    const journal = repairAndOpen(await openConfigured(host), flags.session);
    const { json, patches, hasSnapshot } = queryDiff(journal, { first, second, withPatch: ui.isJson && !flags.stat });
    const protectedRows = showProtectedChanges(json.protected ?? [], ui.colors);
    const captured = () =>
      patches.length === 0 && protectedRows.length > 0 ? [] : (flags.stat ? showStat : showPatches)(patches, ui.colors);
    // Before the patch, where `git apply` and `patch` pass over them.
    ui.result(json, () => [protectedRows, captured()]);
    const [from, to] = json.turns;
    if (!hasSnapshot) ui.hint(`Turn ${from} has no snapshot, so what it changed is not known.`);
    else if (patches.length + protectedRows.length === 0) {
      const butNew = json.protected ? ", apart from new ignored ones" : "";
      ui.hint(to ? `The files are the same${butNew}.` : `Turn ${from} changed no files${butNew}.`);
    }
  },
});
