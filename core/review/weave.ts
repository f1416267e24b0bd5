/**
 * Every line that a file has had over some versions, in order, each with the edits that added and removed it.
 *
 *     a          from before
 *     b          from before, removed by turn 1       so the turns' net change is -b +c,
 *     c          added by turn 1                      and the user's line is only context
 *     d          added by the user
 */

import { editsIn } from "../../git/diff/sequences";
import { diffLines } from "../../git/diff/text";
import { matchLines, UNMATCHED } from "../blame/lines";
import { matchReformatted } from "../blame/reformatted";

/** One place that one version changed. Without `turn`, it is not under review: the user's, say. */
interface Edit {
  turn?: number;
  added: WovenLine[];
}

export interface WovenLine {
  /** One character per byte, with its line end. */
  text: string;
  /** The same for this line however many versions follow. */
  key: string;
  addedBy?: Edit;
  removedBy?: Edit;
}

/** `+`: a turn added it. `-`: it is older, and a turn removed it. A space: any other line that is there. */
export type Sign = "+" | "-" | " " | undefined;

function linesWithEnds(content: Buffer): string[] {
  return content.toString("latin1").match(/[^\n]*\n|[^\n]+/g) ?? [];
}

export class Weave {
  lines: WovenLine[];
  private versions = 0;
  private readonly overruled = new Map<Edit, boolean>();

  constructor(private content: Buffer) {
    this.lines = linesWithEnds(content).map((text, at) => ({ text, key: `0:${at}` }));
  }

  /** Goes on to the file's next version, which this turn made, or someone else did. */
  advance(content: Buffer, turn?: number): void {
    if (content.equals(this.content)) return;
    this.versions++;
    const texts = linesWithEnds(content);
    const present = [...this.lines.keys().filter((at) => !this.lines[at]?.removedBy)];
    const parts: WovenLine[][] = [];
    let done = 0;
    for (const { oldStart, oldEnd, newStart, newEnd } of editsIn(diffLines(this.content, content))) {
      // With the lines that were removed here earlier.
      const [start, end] = [(present[oldStart - 1] ?? -1) + 1, present[oldEnd] ?? this.lines.length];
      const added = texts
        .slice(newStart, newEnd)
        .map((text, at) => ({ text, key: `${this.versions}:${newStart + at}` }));
      parts.push(this.lines.slice(done, start), edited(this.lines.slice(start, end), added, turn));
      done = end;
    }
    this.lines = [...parts, this.lines.slice(done)].flat();
    this.content = content;
  }

  signOf({ addedBy, removedBy }: WovenLine): Sign {
    const isTurns = addedBy?.turn !== undefined;
    if (!removedBy) return isTurns ? "+" : " ";
    return isTurns || this.isOverruled(removedBy) ? undefined : "-";
  }

  /** Whether the edit is the user's, or the user has since written over all that it put in the removed lines' place. */
  private isOverruled(edit: Edit): boolean {
    if (edit.turn === undefined) return true;
    if (!this.overruled.has(edit)) {
      this.overruled.set(edit, false);
      const isGone = ({ removedBy }: WovenLine) => removedBy !== undefined && this.isOverruled(removedBy);
      this.overruled.set(edit, edit.added.length > 0 && edit.added.every(isGone));
    }
    return this.overruled.get(edit) === true;
  }
}

/** A stretch in which all lines that are present give way to `added`. A line that only comes back is not new. */
function edited(stretch: WovenLine[], added: WovenLine[], turn: number | undefined): WovenLine[] {
  const edit: Edit = { turn, added: [] };
  const textsOf = (lines: WovenLine[]) => lines.map(({ text }) => text);
  const [earlier, replaced] = [stretch.filter((it) => it.removedBy), stretch.filter((it) => !it.removedBy)];
  const returns = matchLines(textsOf(added), textsOf(earlier));
  // A formatter that the user ran does not make a turn's line theirs.
  const heirs = turn === undefined ? matchReformatted(textsOf(added), textsOf(replaced)) : undefined;
  for (const line of replaced) line.removedBy = edit;
  const result: WovenLine[] = [];
  let waiting: WovenLine[] = [];
  let done = 0;
  for (const [at, line] of added.entries()) {
    const returned = earlier[returns[at] ?? UNMATCHED];
    const place = returned ? stretch.indexOf(returned, done) : UNMATCHED;
    if (returned && place !== UNMATCHED) {
      returned.removedBy = undefined;
      for (const passed of [...stretch.slice(done, place), ...waiting, returned]) result.push(passed);
      [done, waiting] = [place + 1, []];
      continue;
    }
    line.addedBy = replaced[heirs?.[at] ?? UNMATCHED]?.addedBy ?? edit;
    line.addedBy.added.push(line);
    waiting.push(line);
  }
  return [...result, ...stretch.slice(done), ...waiting];
}
