/** Shortens what is too long to read, and says in its place how much is gone. */
import type { DocumentChange, DocumentItem, DocumentTurn } from "../../model/session-document";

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

function notice(gone: string): string {
  const lines = gone.replace(/\n$/, "").split("\n").length;
  const bytes = `${Buffer.byteLength(gone).toLocaleString("en")} bytes`;
  return `… truncated: ${lines > 1 ? `${lines.toLocaleString("en")} lines (${bytes})` : bytes} left out …`;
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
  return [opening, notice(text.slice(start, text.length - ending.length)), ending].join("\n");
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
function cutChange(change: DocumentChange, cap: Cap): DocumentChange {
  const { diff = "" } = change;
  const lines = diff.split("\n");
  if (isWithin(lines, diff, cap)) return change;
  const end = boundary(diff, fitting(lines, cap));
  const start = diff.slice(0, end).replace(/\n$/, "");
  return { ...change, diff: `${start}\n\\ ${notice(diff.slice(end))}`, truncated: true };
}

export function cutTurn(turn: DocumentTurn, { tool, diff }: Caps): DocumentTurn {
  return {
    ...turn,
    items: tool ? turn.items.map((item) => cutItem(item, tool)) : turn.items,
    changes: diff ? turn.changes?.map((change) => cutChange(change, diff)) : turn.changes,
  };
}
