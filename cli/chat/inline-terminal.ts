/** A few rows at the foot of the terminal that are drawn again and again. All above them is ordinary scrollback. */
import { type Key, keyDecoder } from "../screen/keys";
import type { Size } from "../screen/terminal";
import { writeAll } from "../terminal/ui";

export interface Foot {
  rows: string[];
  cursor: { row: number; column: number };
}

const MARK_PASTES = "\x1b[?2004h";
const UNMARK_PASTES = "\x1b[?2004l";

export class InlineTerminal {
  private readonly decode: (bytes: Buffer) => void;
  /** Lines for the scrollback, which wait for the next drawing. */
  private unprinted: string[] = [];
  private shown: Foot | undefined;
  private isOpen = false;

  constructor(onKey: (key: Key) => void) {
    this.decode = keyDecoder(onKey, { hasLines: true });
  }

  get size(): Size {
    return { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
  }

  open(): void {
    this.isOpen = true;
    process.stdin.setRawMode(true);
    process.stdin.on("data", this.decode).resume();
    this.write(MARK_PASTES);
  }

  /** Gives the terminal back, for good or to a command. What is printed meanwhile waits until it is open again. */
  close(): void {
    if (!this.isOpen) return;
    this.draw(undefined);
    this.isOpen = false;
    this.write(UNMARK_PASTES);
    process.stdin.off("data", this.decode).pause();
    process.stdin.setRawMode(false);
  }

  print(lines: readonly string[]): void {
    this.unprinted = this.unprinted.concat(lines);
  }

  clearScreen(): void {
    this.shown = undefined;
    this.write("\x1b[H\x1b[2J");
  }

  /** Each of the foot's rows has to be narrower than the terminal. */
  draw(foot: Foot | undefined): void {
    if (!this.isOpen || (this.unprinted.length === 0 && Bun.deepEquals(foot, this.shown))) return;
    const printed = this.unprinted.map((line) => `${line}\r\n`).join("");
    const toCursor = foot ? `${up(foot.rows.length - 1 - foot.cursor.row)}\x1b[${foot.cursor.column + 1}G` : "";
    this.write(`\x1b[?2026h${this.erasure()}${printed}${foot?.rows.join("\r\n") ?? ""}${toCursor}\x1b[?2026l`);
    this.unprinted = [];
    this.shown = foot;
  }

  /** A terminal that has become narrower has folded the rows that were drawn. */
  private erasure(): string {
    if (!this.shown) return "";
    const { rows, cursor } = this.shown;
    const { columns } = this.size;
    const above = rows
      .slice(0, cursor.row)
      .reduce((sum, row) => sum + Math.max(1, Math.ceil(Bun.stringWidth(row) / columns)), 0);
    // From the screen's first cell, tmux takes an erasure to the end for a clearing, and keeps the rows in its history.
    return `${up(above + Math.floor(cursor.column / columns))}\r\x1b[2K\x1b[C\x1b[J\r`;
  }

  private write(text: string): void {
    writeAll(1, Buffer.from(text));
  }
}

function up(rows: number): string {
  return rows > 0 ? `\x1b[${rows}A` : "";
}
