/**
 * Every line that a file has had over some versions, in one order, each with the edits that added and removed it.
 *
 *     a          from before
 *     b          from before, removed by turn 1       So any choice of edits gives a text, with no merge
 *     c          added by turn 1                      and no doubt about where a line belongs.
 *     d          added by the user
 */
import { matchLines, UNMATCHED } from "../diff/line-matches";
import { matchReformatted } from "../diff/reformatted";
import { editsIn } from "../diff/sequences";
import { diffLines, distance } from "../diff/text";

/** One place that one version changed. */
export interface Edit {
  /** Counted from 1. The first content is version 0. */
  version: number;
  /** Absent for an edit that was no turn's: the user's, say. */
  turn?: number;
  /** Lines that only came back are among them. */
  added: WovenLine[];
  removed: WovenLine[];
  /** Its neighbours at the time. */
  above?: WovenLine;
  below?: WovenLine;
}

export interface WovenLine {
  /** One character per byte, with its line end. */
  text: string;
  /** The same for this line however many versions follow. */
  key: string;
  isOriginal?: boolean;
  /** The edits that added and removed it in turn, oldest first. */
  events: Edit[];
  /** The line that this one is a reformatting of, if no turn reformatted it. */
  formerly?: WovenLine;
}

export function isPresent({ isOriginal = false, events }: WovenLine, version = Number.POSITIVE_INFINITY): boolean {
  const toggles = version === Number.POSITIVE_INFINITY ? events : events.filter((edit) => edit.version <= version);
  return isOriginal === (toggles.length % 2 === 0);
}

/** What was once the last line may lack its line end. */
export function joinedLines(texts: readonly string[]): Buffer {
  const ended = texts.map((text, at) => (at < texts.length - 1 && !text.endsWith("\n") ? `${text}\n` : text));
  return Buffer.from(ended.join(""), "latin1");
}

function linesWithEnds(content: Buffer): string[] {
  return content.toString("latin1").match(/[^\n]*\n|[^\n]+/g) ?? [];
}

const textsOf = (lines: readonly WovenLine[]) => lines.map(({ text }) => text);

/** One place in which a content differs from a version. */
type Difference = Omit<Edit, "version" | "turn">;

export class Weave {
  lines: WovenLine[];
  /** Oldest first. */
  readonly edits: Edit[] = [];
  /** The number of the newest version. */
  version = 0;

  constructor(private content: Buffer) {
    this.lines = linesWithEnds(content).map((text, at) => ({ text, key: `0:${at}`, isOriginal: true, events: [] }));
  }

  /** Goes on to the file's next version, which this turn made, or someone else did. */
  advance(content: Buffer, turn?: number): void {
    if (content.equals(this.content)) return;
    const version = ++this.version;
    for (const difference of this.takeIn(this.content, content, (line) => isPresent(line))) {
      const edit = { ...difference, version, turn };
      const { added, removed } = edit;
      const formerly = turn === undefined ? matchReformatted(textsOf(added), textsOf(removed)) : [];
      for (const [at, line] of added.entries())
        if (!line.isOriginal && line.events.length === 0) line.formerly = removed[formerly[at] ?? UNMATCHED];
      for (const line of [...added, ...removed]) line.events.push(edit);
      this.edits.push(edit);
    }
    this.content = content;
  }

  textOf(lines: ReadonlySet<WovenLine>): Buffer {
    return joinedLines(textsOf(this.lines.filter((line) => lines.has(line))));
  }

  /**
   * The lines of another content, with any new ones woven in. Among equal lines a diff has to guess, so it starts from
   * the version `near`, and first takes or leaves each other version's edits if that comes nearer still.
   */
  linesOf(content: Buffer, near: number): Set<WovenLine> {
    let lines = new Set(this.lines.filter((line) => isPresent(line, near)));
    let least = distance(this.textOf(lines), content);
    const byVersion = [...Map.groupBy(this.edits, ({ version }) => version)];
    for (const [version, edits] of [...byVersion.slice(0, near).reverse(), ...byVersion.slice(near)]) {
      if (least === 0) break;
      const [added, removed] = [new Set(edits.flatMap((it) => it.added)), new Set(edits.flatMap((it) => it.removed))];
      const tried = version > near ? lines.difference(removed).union(added) : lines.difference(added).union(removed);
      const remaining = distance(this.textOf(tried), content);
      if (remaining < least) [lines, least] = [tried, remaining];
    }
    for (const { added, removed } of this.takeIn(this.textOf(lines), content, (line) => lines.has(line))) {
      for (const line of removed) lines.delete(line);
      for (const line of added) lines.add(line);
    }
    return lines;
  }

  /** Gives each line of `after` a place. `isThere` tells the lines of `before`. */
  private takeIn(before: Buffer, after: Buffer, isThere: (line: WovenLine) => boolean): Difference[] {
    const { lines } = this;
    const texts = linesWithEnds(after);
    const places = [...lines.entries().flatMap(([at, line]) => (isThere(line) ? [at] : []))];
    const parts: WovenLine[][] = [];
    const differences: Difference[] = [];
    let done = 0;
    for (const { oldStart, oldEnd, newStart, newEnd } of editsIn(diffLines(before, after))) {
      const [start, end] = [(places[oldStart - 1] ?? -1) + 1, places[oldEnd] ?? lines.length];
      const stretch = lines.slice(start, end);
      const [removed, absent] = [stretch.filter(isThere), stretch.filter((line) => !isThere(line))];
      // A line that has been in this place before is the same line.
      const returns = matchLines(texts.slice(newStart, newEnd), textsOf(absent));
      const added = Array.from(returns, (match, at): WovenLine => {
        return (
          absent[match] ?? { text: texts[newStart + at] ?? "", key: `${this.version}:${newStart + at}`, events: [] }
        );
      });
      parts.push(lines.slice(done, start), interleaved(stretch, added, removed.at(-1)));
      differences.push({ added, removed, above: lines[start - 1], below: lines[end] });
      done = end;
    }
    this.lines = [...parts, lines.slice(done)].flat();
    return differences;
  }
}

/** A stretch with the new lines among `added` put in: in their order with the others, and else after `lastRemoved`. */
function interleaved(stretch: WovenLine[], added: WovenLine[], lastRemoved: WovenLine | undefined): WovenLine[] {
  const placeOf = new Map(stretch.map((line, at) => [line, at]));
  const parts: WovenLine[][] = [];
  let waiting: WovenLine[] = [];
  let done = 0;
  for (const [at, line] of added.entries()) {
    const place = placeOf.get(line);
    if (place !== undefined && place >= done) {
      parts.push(stretch.slice(done, place), waiting, [line]);
      [done, waiting] = [place + 1, []];
      continue;
    }
    // One that would come back out of order is a new line after all.
    added[at] = place === undefined ? line : { text: line.text, key: `${line.key}:${at}`, events: [] };
    waiting.push(added[at]);
  }
  const tail = Math.max(done, lastRemoved ? (placeOf.get(lastRemoved) ?? 0) + 1 : stretch.length);
  return [...parts, stretch.slice(done, tail), waiting, stretch.slice(tail)].flat();
}
