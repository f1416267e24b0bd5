/** Shortens what is too long to read, and says in its place how much is gone. */
import type { DocumentItem } from "../../model/session-document";
import type { ExportedChange, ExportedTurn } from "./turn";

export interface Cap {
  lines: number;
  characters: number;
}

export interface Caps {
  /** For a tool's output, and for each text in its input. */
  tool?: Cap;
  /** For one file's diff. */
  diff?: Cap;
}

/** How many characters from the start of `lines` fit. Only a first line that is too long by itself is split. */
function fitting(lines: readonly string[], { lines: maxLines, characters }: Cap): number {
  let length = 0;
  for (const line of lines.slice(0, maxLines)) {
    if (length + line.length > characters) return length || characters;
    length += line.length + 1;
  }
  return length;
}

/** Measures the text that is left out, as it passes. */
class LeftOut {
  private bytes = 0;
  private lineEnds = 0;
  private endsLine = false;

  add(text: string): this {
    this.bytes += Buffer.byteLength(text);
    for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) this.lineEnds++;
    if (text) this.endsLine = text.endsWith("\n");
    return this;
  }

  notice(): string {
    const lines = this.lineEnds + (this.endsLine ? 0 : 1);
    const bytes = `${this.bytes.toLocaleString("en")} bytes`;
    return `… truncated: ${lines > 1 ? `${lines.toLocaleString("en")} lines (${bytes})` : bytes} left out …`;
  }
}

function isWithin(lines: readonly string[], text: string, cap: Cap): boolean {
  return lines.length <= cap.lines && text.length <= cap.characters;
}

/** Moves an offset back so that it does not fall inside a character. */
function boundary(text: string, at: number): number {
  return (text.codePointAt(at - 1) ?? 0) > 0xffff ? at - 1 : at;
}

/** A command's verdict is at its end, so both ends stay. */
function cutMiddle(whole: string, cap: Cap): string {
  const text = whole.trimEnd();
  const lines = text.split("\n");
  if (isWithin(lines, text, cap)) return whole;
  const half = { lines: cap.lines / 2, characters: cap.characters / 2 };
  const start = boundary(text, fitting(lines, half));
  const end = boundary(text, text.length - fitting(lines.toReversed(), half));
  if (start >= end) return whole;
  const opening = text.slice(0, start).replace(/\n$/, "");
  const ending = text.slice(end).replace(/^\n/, "");
  return [opening, new LeftOut().add(text.slice(start, text.length - ending.length)).notice(), ending].join("\n");
}

function cutItem(item: DocumentItem, cap: Cap): DocumentItem {
  if (item.kind !== "tool") return item;
  let isCut = false;
  const cut = (text: string) => {
    const shorter = cutMiddle(text, cap);
    isCut ||= shorter !== text;
    return shorter;
  };
  const tool =
    item.tool && JSON.parse(JSON.stringify(item.tool, (_, value) => (typeof value === "string" ? cut(value) : value)));
  const text = cut(item.text);
  return isCut ? { ...item, text, tool, truncated: true } : item;
}

/** Lines after a gap would lose their numbers, so a diff keeps only its start. Its notice is a `\` line. */
function cutChange(change: ExportedChange, cap: Cap): ExportedChange {
  if (!change.diff) return change;
  const pieces = Iterator.from(change.diff);
  let head = "";
  for (let piece = pieces.next(); !piece.done; piece = pieces.next()) {
    head += piece.value;
    if (head.length > cap.characters) break;
  }
  const lines = head.split("\n");
  if (isWithin(lines, head, cap)) return { ...change, diff: [head] };
  const end = boundary(head, fitting(lines, cap));
  const start = head.slice(0, end).replace(/\n$/, "");
  const leftOut = new LeftOut().add(head.slice(end));
  for (const piece of pieces) leftOut.add(piece);
  return { ...change, diff: [`${start}\n\\ ${leftOut.notice()}`], truncated: true };
}

export function cutTurn(turn: ExportedTurn, { tool, diff }: Caps): ExportedTurn {
  const cutItems = (items: DocumentItem[]) => (tool ? items.map((item) => cutItem(item, tool)) : items);
  return {
    ...turn,
    items: cutItems(turn.items),
    subAgents: turn.subAgents?.map((log) => ({ ...log, items: cutItems(log.items) })),
    changes: diff ? turn.changes?.map((change) => cutChange(change, diff)) : turn.changes,
  };
}
