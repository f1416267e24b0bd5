import { DEFAULT_EVENTS, MAX_EVENTS, queryEvents } from "../../../core/query/events";
import { repairAndOpen } from "../../../core/record/open-session";
import { command, exclusive, openConfigured, UsageError, wholeNumber } from "../../framework/command";
import { showEvents } from "../../render/events";
import { targetOf } from "./target";

export default command({
  usage: "[SESSION] [--limit N] [--before SEQ | --after SEQ] [--undone]",
  details:
    "Shows the newest page, oldest event first. Events are numbered from 1, and the numbers of those that are left\n" +
    "out are skipped. To read the whole log, page back with --before until `more` is false.",
  maxArgs: 1,
  options: {
    limit: { value: "N", help: `Events on the page, up to ${MAX_EVENTS} (default: ${DEFAULT_EVENTS})` },
    before: { value: "SEQ", help: "The page that ends before this event" },
    after: { value: "SEQ", help: "The page that starts after this event, or with 0 the first" },
    undone: { help: "Include the events of undone turns" },
  },
  examples: ["mendcode session events", "mendcode session events --before 401 --undone --json"],
  async run({ host, ui, args: [typed], flags }) {
    exclusive(flags, "before", "after");
    const limit = wholeNumber("limit", flags.limit);
    if (limit !== undefined && limit > MAX_EVENTS)
      throw new UsageError(`--limit is at most ${MAX_EVENTS}.`, "Get further pages with --before or --after.");
    const before = wholeNumber("before", flags.before);
    const after = flags.after === "0" ? 0 : wholeNumber("after", flags.after);
    const journal = repairAndOpen(await openConfigured(host), targetOf(flags, typed));
    const page = queryEvents(journal, { limit, before, after, withUndone: flags.undone });
    ui.result(page, () => [page.events.length > 0 ? showEvents(page.events, ui.colors) : "There are no such events."]);
    if (!page.more) return;
    const next = after === undefined ? `--before ${page.firstSeq}` : `--after ${page.lastSeq}`;
    ui.hint(`For the next page, run this with \`${next}\`.`);
  },
});
