/** A unified diff as rows, which the page draws side by side or one below the other. */
import { HighlightBudget, highlightDiff, type Piece } from "../render/highlight/diff";

const MAX_LINE_CHARACTERS = 2000;

export interface Line {
  number: number;
  text: string;
  /** True or absent. The file ends here, without a line break. */
  isUnended?: boolean;
}

/** A hunk's `@@` line, an unchanged line with both its numbers, or a removed line beside the added one in its place. */
export type Row<L = Line> =
  | { kind: "hunk"; text: string }
  | { kind: "same"; older: number; line: L }
  | { kind: "change"; removed?: L; added?: L };

export interface ShownLine extends Omit<Line, "text"> {
  pieces: Piece[];
  /** How many characters are cut from its end. */
  cut?: number;
  /** True or absent. It ends in a carriage return, and the line beside it does not. */
  hasReturn?: boolean;
}

export function* rowsOf(lines: Iterable<string>): Generator<Row> {
  let older = 1;
  let newer = 1;
  let removed: Line[] = [];
  let added: Line[] = [];
  let latest: Line | undefined;
  function* changes(): Generator<Row> {
    for (let at = 0; at < Math.max(removed.length, added.length); at++)
      yield { kind: "change", removed: removed[at], added: added[at] };
    removed = [];
    added = [];
  }
  for (const line of lines) {
    const text = line.slice(1);
    if (line.startsWith("\\")) {
      if (latest) latest.isUnended = true;
    } else if (line.startsWith("-")) {
      latest = { number: older++, text };
      removed.push(latest);
    } else if (line.startsWith("+")) {
      latest = { number: newer++, text };
      added.push(latest);
    } else {
      yield* changes();
      latest = undefined;
      const start = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
      if (start) [older, newer] = [Number(start[1]), Number(start[2])];
      yield start ? { kind: "hunk", text: line } : { kind: "same", older: older++, line: { number: newer++, text } };
    }
  }
  yield* changes();
}

/** The rows' lines in the order of a unified diff, in which the highlighter reads them. */
function inDiffOrder(rows: readonly Row[]): { sign: string; line?: Line }[] {
  const ordered: { sign: string; line?: Line }[] = [];
  let added: Line[] = [];
  const endRun = () => {
    for (const line of added) ordered.push({ sign: "+", line });
    added = [];
  };
  for (const row of rows) {
    if (row.kind === "change") {
      if (row.removed) ordered.push({ sign: "-", line: row.removed });
      if (row.added) added.push(row.added);
      continue;
    }
    endRun();
    ordered.push(row.kind === "same" ? { sign: " ", line: row.line } : { sign: "@" });
  }
  endRun();
  return ordered;
}

function shownText({ text }: Line): string {
  return text.replace(/\r$/, "").slice(0, MAX_LINE_CHARACTERS).toWellFormed();
}

export function highlighted(path: string, rows: readonly Row[]): Row<ShownLine>[] {
  const ordered = inDiffOrder(rows);
  const texts = ordered.map(({ sign, line }) => sign + (line ? shownText(line) : ""));
  const read = [...highlightDiff(path, texts, new HighlightBudget())];
  const piecesOf = new Map(ordered.map(({ line }, at) => [line, read[at]?.pieces]));
  const show = (line: Line, other?: Line): ShownLine => ({
    hasReturn: (other && line.text.endsWith("\r") && !other.text.endsWith("\r")) || undefined,
    number: line.number,
    isUnended: line.isUnended,
    pieces: piecesOf.get(line) ?? [{ text: shownText(line), isChanged: false }],
    cut: line.text.length > MAX_LINE_CHARACTERS ? line.text.length - MAX_LINE_CHARACTERS : undefined,
  });
  return rows.map((row) => {
    if (row.kind === "hunk") return row;
    if (row.kind === "same") return { ...row, line: show(row.line) };
    return {
      kind: "change",
      removed: row.removed && show(row.removed, row.added),
      added: row.added && show(row.added, row.removed),
    };
  });
}
