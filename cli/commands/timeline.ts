import { titleOf } from "../../core/model/state";
import { DEFAULT_PAGE, type TimelineEntry, timeline } from "../../core/query/timeline";
import { openSession } from "../../core/record/open-session";
import { command, openConfigured, wholeNumber } from "../framework/command";
import { showLineCounts } from "../render/patch";
import { turnJson, turnRemarks } from "../render/turn";
import { withIndexBar } from "../shared/indexing";
import { count, showTime, table } from "../terminal/text";
import { type Colors, inert } from "../terminal/ui";

function row({ turn, totals }: TimelineEntry, colors: Colors): string[] {
  const { dim, yellow, cyan, strikethrough } = colors;
  const remarks = turnRemarks(turn);
  const text = inert(turn.preview);
  const described = [
    turn.undone ? dim(strikethrough(text)) : text,
    turn.label && cyan(`[${inert(turn.label)}]`),
    remarks.length > 0 && dim(`(${remarks.join(", ")})`),
  ];
  const changed = !totals
    ? ["damaged", ""]
    : totals.files === 0
      ? [dim("no files"), ""]
      : [count(totals.files, "file"), showLineCounts(totals, colors)];
  return [yellow(String(turn.number)), dim(showTime(turn.at)), ...changed, described.filter(Boolean).join(" ")];
}

export default command({
  usage: "[SESSION] [--limit N] [--before TURN] [--after TURN]",
  details: "Oldest first, undone turns included.",
  maxArgs: 1,
  options: {
    limit: { value: "N", help: `Show at most N turns (default: ${DEFAULT_PAGE})` },
    before: { value: "TURN", help: "Show the turns just before this one" },
    after: { value: "TURN", help: "Show the turns just after this one" },
  },
  examples: ["mendcode timeline", "mendcode timeline --limit 10 --before 40"],
  async run({ host, ui, args: [name], flags }) {
    const page = { limit: wholeNumber("limit", flags.limit), before: flags.before, after: flags.after };
    const journal = openSession(await openConfigured(host), name ?? flags.session);
    const { entries, more } = await withIndexBar({ ui, host }, (progress) => timeline(journal, page, progress));
    const { state } = journal;
    const running = state.running && !state.running.continues ? state.running : undefined;
    const turns = entries.map(({ turn, totals }) => ({ ...turnJson(turn), ...totals }));
    const live = running && {
      number: running.number,
      turnId: running.turnId,
      at: running.at,
      preview: running.preview,
    };
    ui.result({ session: journal.id, title: titleOf(state), turns, more, running: live }, () => {
      const rows = entries.map((entry) => row(entry, ui.colors));
      const isLastPage = page.before === undefined && !(more && page.after !== undefined);
      if (live && isLastPage)
        rows.push([
          ui.colors.yellow(String(live.number)),
          ui.colors.dim(showTime(live.at)),
          "running",
          "",
          inert(live.preview),
        ]);
      return [
        ui.colors.bold(`Session ${journal.id}`) + (state.title ? `: ${inert(state.title)}` : ""),
        ...table(rows, [0]),
      ];
    });
    const next = page.after === undefined ? `--before ${turns[0]?.number}` : `--after ${turns.at(-1)?.number}`;
    if (more) ui.hint(`There are more turns: add ${next}`);
  },
});
