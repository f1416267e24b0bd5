import type { TimelineTurn } from "../../core/query/timeline";
import { DEFAULT_PAGE, queryTimeline } from "../../core/query/timeline";
import { repairAndOpen } from "../../core/record/open-session";
import { command, openConfigured, wholeNumber } from "../framework/command";
import { showLineCounts } from "../render/patch";
import { remarkOnProtected } from "../render/protected";
import { turnRemarks } from "../render/turn";
import { withIndexBar } from "../shared/indexing";
import { count, cutWords, roomAfter, showTime, table } from "../terminal/text";
import { type Colors, inert } from "../terminal/ui";

function changeCells(turn: TimelineTurn, colors: Colors): string[] {
  if (turn.files === undefined) return ["damaged", ""];
  if (turn.files === 0)
    return [remarkOnProtected(turn.protected ?? []).length > 0 ? "protected" : colors.dim("no files"), ""];
  return [count(turn.files, "file"), showLineCounts(turn, colors)];
}

/** The prompt gives way to the label and the remarks, down to this many columns. */
const LEAST_PROMPT_COLUMNS = 16;

interface Row {
  cells: string[];
  prompt: string;
  /** The label and the remarks, each after a space. */
  ending: string;
}

function row(turn: TimelineTurn, colors: Colors): Row {
  const { dim, yellow, cyan, strikethrough } = colors;
  const remarks = [...remarkOnProtected(turn.protected ?? []), ...turnRemarks(turn)];
  if (turn.committed || turn.partlyCommitted) remarks.push(turn.committed ? "committed" : "partly committed");
  const text = inert(turn.preview);
  const label = turn.label ? ` ${cyan(`[${inert(turn.label)}]`)}` : "";
  return {
    cells: [yellow(String(turn.number)), dim(showTime(turn.at)), ...changeCells(turn, colors)],
    prompt: turn.reverted ? dim(strikethrough(text)) : text,
    ending: label + (remarks.length > 0 ? ` ${dim(`(${remarks.join(", ")})`)}` : ""),
  };
}

function showRows(rows: readonly Row[], width: number | undefined): string[] {
  const room = roomAfter(
    rows.map(({ cells }) => cells),
    width,
  );
  const described = ({ prompt, ending }: Row) =>
    (cutWords(prompt, Math.max(LEAST_PROMPT_COLUMNS, room - Bun.stringWidth(ending))) + ending).trimStart();
  return table(
    rows.map((it) => [...it.cells, described(it)]),
    [0],
  );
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
    const journal = repairAndOpen(await openConfigured(host), name ?? flags.session);
    const timeline = await withIndexBar({ ui, host }, (progress) => queryTimeline(journal, page, progress));
    const { turns, more, running } = timeline;
    ui.result(timeline, () => {
      const { bold, dim, yellow } = ui.colors;
      const rows = turns.map((turn) => row(turn, ui.colors));
      const isLastPage = page.before === undefined && !(more && page.after !== undefined);
      if (running && isLastPage)
        rows.push({
          cells: [yellow(String(running.number)), dim(showTime(running.at)), "running", ""],
          prompt: inert(running.preview),
          ending: "",
        });
      // A first prompt that stands in for a title would only repeat the first row.
      const { title } = journal.state;
      return [bold(`Session ${timeline.session}`) + (title ? `: ${inert(title)}` : ""), ...showRows(rows, ui.width)];
    });
    const next = page.after === undefined ? `--before ${turns[0]?.number}` : `--after ${turns.at(-1)?.number}`;
    if (more) ui.hint(`There are more turns: add ${next}`);
  },
});
