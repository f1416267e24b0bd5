import { queryTree, TREE_FILTERS } from "../../core/query/tree";
import { repairAndOpen } from "../../core/record/open-session";
import { command, openConfigured, UsageError, wholeNumber } from "../framework/command";
import { showTree } from "../render/tree";
import { columnsOf } from "../terminal/text";

export default command({
  usage: "[SESSION] [--filter FILTER]",
  details: "Forks hang from the turn at which they were cut, and sub-agents from the turn that started them.",
  maxArgs: 1,
  options: {
    filter: { value: "FILTER", help: "everything (default), turns (no sub-agents), branches (no turns), or labelled" },
    width: { value: "N", help: "Fit N columns (default: the terminal's width, or $COLUMNS)" },
  },
  examples: ["mendcode tree", "mendcode tree --filter branches"],
  async run({ host, ui, args: [name], flags }) {
    const filter = TREE_FILTERS.find((known) => known === (flags.filter ?? "everything"));
    if (!filter) throw new UsageError(`--filter is one of ${TREE_FILTERS.join(", ")}.`);
    const width = wholeNumber("width", flags.width) ?? columnsOf(ui, host.env);
    const journal = repairAndOpen(await openConfigured(host), name ?? flags.session);
    const { json, roots, current } = await queryTree(journal, filter);
    ui.result(json, () => showTree(roots, { filter, current, colors: ui.colors, width, now: host.now() }));
  },
});
