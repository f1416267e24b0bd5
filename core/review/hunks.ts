/** Cuts a weave's net change into hunks, and gives the text with some of them dropped or edited. */
import { joinedLines, type Weave } from "../../git/merge/weave";
import { type Sign, signsOf, turnsOfLine } from "./signs";

const CONTEXT = 3;

/** Positions in the weave. The end is exclusive. */
export interface Stretch {
  start: number;
  end: number;
}

export class FileHunks {
  private readonly signs: Sign[];
  /** For each position, how many lines of the present file come before it. */
  private readonly lineNumbers: number[] = [0];

  constructor(private readonly weave: Weave) {
    this.signs = signsOf(weave);
    for (const sign of this.signs)
      this.lineNumbers.push((this.lineNumbers.at(-1) ?? 0) + Number(sign === " " || sign === "+"));
  }

  /** As in a diff, but the changes of different turns are apart unless one rewrote the other's lines. */
  all(): Stretch[] {
    const hunks: Stretch[] = [];
    for (const run of this.runsIn({ start: 0, end: this.signs.length }).flatMap((it) => this.byTurn(it))) {
      const last = hunks.at(-1);
      const isNear = last && this.lineAt(run.start) - this.lineAt(last.end) <= 2 * CONTEXT;
      if (isNear && `${this.turnsOf(last)}` === `${this.turnsOf(run)}`) last.end = run.end;
      else hunks.push(run);
    }
    return hunks;
  }

  /** At its unchanged lines, or else at the blank lines among those that it adds or removes. */
  split(hunk: Stretch): Stretch[] {
    const runs = this.runsIn(hunk);
    const changed = this.changedIn(hunk);
    if (runs.length > 1) return runs;
    // What was removed stays with the first of the lines that took its place.
    const lastRemoved = changed.some((at) => this.signs[at] === "+")
      ? changed.findLast((at) => this.signs[at] === "-")
      : -1;
    const isBlank = (at = -1) => this.weave.lines[at]?.text.trim() === "";
    const beginsPiece = (at: number, above = -1) => above > (lastRemoved ?? -1) && isBlank(above) && !isBlank(at);
    const starts = changed.filter((at, nth) => nth === 0 || beginsPiece(at, changed[nth - 1]));
    return starts.map((start, nth) => ({ start, end: starts[nth + 1] ?? hunk.end }));
  }

  /** Oldest first. */
  turnsOf({ start, end }: Stretch): number[] {
    const changed = this.weave.lines.slice(start, end).filter((_, at) => this.signs[start + at] !== " ");
    return [...new Set(changed.flatMap(turnsOfLine))].sort((a, b) => a - b);
  }

  /** It stays the same while other hunks are dropped, and other lines edited. */
  keyOf(hunk: Stretch): string {
    return this.changedIn(hunk)
      .map((at) => `${this.signs[at]}${this.weave.lines[at]?.key} ${this.weave.lines[at]?.text}`)
      .join("");
  }

  /** The lines of a unified diff that leads to the present file, from its `@@` line on. */
  linesOf(hunk: Stretch): string[] {
    const own = this.signed(hunk);
    const [above, below] = [this.contextFrom(hunk.start - 1, -1), this.contextFrom(hunk.end, 1)];
    const rows = [...above.reverse(), ...own, ...below];
    const first = this.lineAt(hunk.start) - above.length;
    const range = (lacking: string) => {
      const count = rows.filter((row) => !row.startsWith(lacking)).length;
      return `${count > 0 ? first + 1 : first},${count}`;
    };
    const shown = rows.flatMap((row) => {
      const text = Buffer.from(row, "latin1").toString();
      return text.endsWith("\n") ? text.slice(0, -1) : [text, "\\ No newline at end of file"];
    });
    return [`@@ -${range("+")} +${range("-")} @@`, ...shown];
  }

  /** What the hunk covers in the present file. */
  presentText(hunk: Stretch): Buffer {
    return this.textOf(hunk, "-");
  }

  /** The present file with each of these hunks replaced by a text, or else dropped. */
  revised(hunks: ReadonlyMap<Stretch, Buffer | undefined>): Buffer {
    const parts: Buffer[] = [];
    let done = 0;
    for (const [hunk, text] of [...hunks].sort(([a], [b]) => a.start - b.start)) {
      parts.push(this.textOf({ start: done, end: hunk.start }, "-"), text ?? this.textOf(hunk, "+"));
      done = hunk.end;
    }
    const filled = [...parts, this.textOf({ start: done, end: this.signs.length }, "-")].filter(({ length }) => length);
    return joinedLines(filled.map((part) => part.toString("latin1")));
  }

  private textOf({ start, end }: Stretch, without: "+" | "-"): Buffer {
    const lines = this.weave.lines.slice(start, end);
    return joinedLines(lines.flatMap(({ text }, at) => ((this.signs[start + at] ?? without) === without ? [] : text)));
  }

  private lineAt(position: number): number {
    return this.lineNumbers[position] ?? 0;
  }

  private changedIn({ start, end }: Stretch): number[] {
    const positions = Array.from({ length: end - start }, (_, at) => start + at);
    return positions.filter((at) => this.signs[at] === "+" || this.signs[at] === "-");
  }

  /** The stretches between unchanged lines that hold a change. */
  private runsIn({ start, end }: Stretch): Stretch[] {
    const runs: Stretch[] = [];
    for (let from = start, to = start; from < end; from = ++to) {
      while (to < end && this.signs[to] !== " ") to++;
      if (this.changedIn({ start: from, end: to }).length > 0) runs.push({ start: from, end: to });
    }
    return runs;
  }

  /** Cuts a run wherever no turn has lines on both sides. */
  private byTurn({ start, end }: Stretch): Stretch[] {
    const turns = this.weave.lines.slice(start, end).map(turnsOfLine);
    const lastOf = new Map(turns.flatMap((own, at) => own.map((turn) => [turn, at])));
    const pieces: Stretch[] = [];
    for (let at = 0, from = 0, reach = 0; at < turns.length; at++) {
      reach = Math.max(reach, at, ...(turns[at] ?? []).map((turn) => lastOf.get(turn) ?? 0));
      if (reach > at) continue;
      pieces.push({ start: start + from, end: start + at + 1 });
      from = at + 1;
    }
    return pieces.filter((piece) => this.changedIn(piece).length > 0);
  }

  /** In each run, the removed lines come first. */
  private signed({ start, end }: Stretch): string[] {
    const rows: string[] = [];
    let added: string[] = [];
    for (let at = start; at <= end; at++) {
      const [sign, text] = [at < end ? this.signs[at] : "end", this.weave.lines[at]?.text];
      if (sign === "+") added.push(`+${text}`);
      if (sign === " " || sign === "end") {
        for (const row of added) rows.push(row);
        added = [];
      }
      if (sign === " " || sign === "-") rows.push(sign + text);
    }
    return rows;
  }

  private contextFrom(position: number, direction: 1 | -1): string[] {
    const rows: string[] = [];
    for (let at = position; at >= 0 && at < this.signs.length && rows.length < CONTEXT; at += direction)
      if (this.signs[at] === " " || this.signs[at] === "+") rows.push(` ${this.weave.lines[at]?.text}`);
    return rows;
  }
}
