/** Takes over the terminal, and gives it back as it was however the process ends. */

import { constants } from "node:os";
import { platform } from "../../git/platform/current";
import { writeAll } from "../terminal/ui";
import { type Key, keyDecoder } from "./keys";

export interface Size {
  columns: number;
  rows: number;
}

/** The alternate screen, no cursor, no wrapping, and marked pastes. */
const ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h";
const LEAVE = "\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l";
const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;

/** Draws on stderr, like any prompt, so that stdout holds only results. */
export class Terminal implements Disposable {
  private readonly keys: Key[] = [];
  private shown: readonly string[] = [];
  /** Set while the terminal is ours. */
  private removers: (() => void)[] | undefined;
  private wake: (() => void) | undefined;

  get size(): Size {
    return { columns: process.stderr.columns || 80, rows: process.stderr.rows || 24 };
  }

  /** Keys are waiting, so a frame drawn now would be out of date at once. */
  get isBehind(): boolean {
    return this.keys.length > 0;
  }

  open(): void {
    const removers: (() => void)[] = [];
    const listen = (source: NodeJS.EventEmitter, event: string, listener: (bytes: Buffer) => void) => {
      source.on(event, listener);
      removers.push(() => source.off(event, listener));
    };
    const end = (signal: keyof typeof constants.signals) => () => process.exit(128 + constants.signals[signal]);
    this.removers = removers;
    // The monitor runs before an uncaught error is printed, which would otherwise vanish with the screen.
    for (const event of ["exit", "uncaughtExceptionMonitor"]) listen(process, event, () => this.close());
    for (const signal of ENDING_SIGNALS) listen(process, signal, end(signal));
    for (const event of ["end", "error"]) listen(process.stdin, event, end("SIGHUP"));
    listen(process, "SIGTSTP", () => this.suspend());
    listen(process.stderr, "resize", () => this.repaint());
    process.stdin.setRawMode(true);
    listen(
      process.stdin,
      "data",
      keyDecoder((key) => this.receive(key)),
    );
    process.stdin.resume();
    this.write(ENTER);
    this.repaint();
  }

  close(): void {
    const { removers } = this;
    if (!removers) return;
    this.removers = undefined;
    this.write(LEAVE);
    process.stdin.pause();
    // On a terminal that has hung up this fails, as an `error` event that must still find its listener.
    process.stdin.setRawMode(false);
    for (const remove of removers) remove();
  }

  /** Writes only the lines that differ from those on the screen. */
  draw(lines: readonly string[]): void {
    const changed = lines.map((line, row) => (line === this.shown[row] ? "" : `\x1b[${row + 1}H\x1b[2K${line}`));
    this.shown = lines;
    if (changed.some(Boolean)) this.write(`\x1b[?2026h${changed.join("")}\x1b[?2026l`);
  }

  /** The next key. Its name is `repaint` when the screen has to be drawn again, and `idle` after `milliseconds`. */
  async next(milliseconds: number): Promise<Key> {
    if (!this.isBehind) {
      const { promise, resolve } = Promise.withResolvers<void>();
      const timer = setTimeout(resolve, milliseconds);
      this.wake = resolve;
      await promise;
      clearTimeout(timer);
    }
    return this.keys.shift() ?? { name: "idle" };
  }

  [Symbol.dispose](): void {
    this.close();
  }

  private receive(key: Key): void {
    if (key.name === "ctrl-z") this.suspend();
    else if (key.name === "ctrl-l") this.repaint();
    else this.queue(key);
  }

  private queue(key: Key): void {
    this.keys.push(key);
    this.wake?.();
  }

  private repaint(): void {
    this.shown = [];
    this.queue({ name: "repaint" });
  }

  /** Stops the whole process group, as the terminal would. */
  private suspend(): void {
    if (!platform.suspend) return;
    this.close();
    platform.suspend();
    this.open();
    // A job that is stopped is not told of a new size.
    process.kill(process.pid, "SIGWINCH");
  }

  private write(text: string): void {
    writeAll(2, Buffer.from(text));
  }
}
