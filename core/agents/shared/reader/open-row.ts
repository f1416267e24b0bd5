import { filesOf, isContent } from "./parts";
import type { Part, Reader } from "./reader";

/** A message from the user that has lost its only result looks like an empty prompt. */
function holdsSomething(part: Part): boolean {
  if (part.kind === "prompt") return part.text.typed !== "" || part.text.before !== "" || filesOf(part).length > 0;
  return isContent(part) || part.kind === "context" || part.kind === "compaction";
}

/** A row with its parts, some of which may be taken out. */
export class OpenRow<Row> {
  readonly parts: Part[];
  private isDropped = false;
  private hasLostPart = false;

  constructor(
    private readonly reader: Reader<Row>,
    readonly row: Row,
  ) {
    this.parts = reader.partsOf(row);
  }

  remove(part: Part): void {
    if (!("remove" in part) || !part.remove) this.drop();
    else {
      part.remove();
      this.hasLostPart ||= isContent(part) || part.kind === "briefing";
    }
  }

  removeAll(kind: Part["kind"]): void {
    for (const part of this.parts) if (part.kind === kind) this.remove(part);
  }

  drop(): void {
    this.isDropped = true;
  }

  /** The models' APIs refuse a message with no content. */
  get isGone(): boolean {
    return this.isDropped || (this.hasLostPart && !this.reader.partsOf(this.row).some(holdsSomething));
  }

  /** The row as the changes have left it, its placeholder, or nothing. */
  remains(): Row[] {
    if (!this.isGone) return [this.row];
    return this.reader.placeholderFor ? [this.reader.placeholderFor(this.row)] : [];
  }
}

/** Of the rows with one id, the last counts, in the place of the first. */
export function distinctRows<Row>(reader: Reader<Row>, rows: readonly Row[]): Row[] {
  return [...new Map(rows.map((row) => [reader.idOf?.(row) ?? row, row])).values()];
}

export function parseAll<Row>(reader: Reader<Row>, values: readonly unknown[]): Row[] {
  return values.map((value) => reader.parse(value)).filter((row) => row !== undefined);
}
