/** Several agents at work: a board that is drawn over on a terminal, and a line for each event off one. */

import { preview } from "../../core/base/text";
import type { Outcome } from "../../core/model/transcript";
import type { AttemptResult } from "../../core/send/fanout/run";
import type { Attempt } from "../../core/send/fanout/set-up";
import type { TurnEvent } from "../../core/send/turn";
import { quotePath } from "../../git/base/quote-path";
import { count, cut, showDuration, table } from "../terminal/text";
import { type Colors, inert, type Ui, writeAll } from "../terminal/ui";
import { gist } from "./agent-text";

const FRAME_MS = 100;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const LABEL_WIDTH = 28;
const KEPT_TEXT = 2000;

interface BoardRow {
  label: string;
  calls: number;
  doing: string;
  /** The message that is arriving. */
  text: string;
  ended?: { outcome: Outcome; afterMs: number };
}

function markOf(outcome: Outcome, { green, red, yellow }: Colors): string {
  if (outcome === "completed") return green("✓");
  return outcome === "failed" ? red("✗") : yellow("■");
}

export class FanoutProgress implements Disposable {
  private readonly rows: Map<Attempt, BoardRow>;
  private readonly startedAt = performance.now();
  private readonly timer: Timer | undefined;
  /** How many lines of the board are on the screen. */
  private drawn = 0;
  /** While the user is being asked, the remarks that have to wait. */
  private held: string[] | undefined;

  constructor(
    private readonly ui: Ui,
    attempts: readonly Attempt[],
    private readonly isLive: boolean,
    private readonly signal?: AbortSignal,
  ) {
    this.rows = new Map(attempts.map((it) => [it, { label: inert(it.label), calls: 0, doing: "starting", text: "" }]));
    this.timer = isLive ? setInterval(() => this.draw(), FRAME_MS) : undefined;
  }

  show(attempt: Attempt, event: TurnEvent): void {
    const row = this.rows.get(attempt);
    if (!row) return;
    if (event.type === "notice") this.remark(row, event.text);
    else if (event.type === "begun") this.log(row, `started in ${quotePath(attempt.ticket.workspace.repository.root)}`);
    else if (event.type === "reasoning") row.doing = "thinking";
    else if (event.type === "text") {
      row.text = (row.text + event.text).slice(-KEPT_TEXT);
      row.doing = preview(row.text.trimEnd().split("\n").at(-1) ?? "");
    } else if (event.type === "call") {
      Object.assign(row, { calls: row.calls + 1, text: "", doing: `${preview(event.name)} ${gist(event.input)}` });
      this.log(row, row.doing);
    }
  }

  end(attempt: Attempt, { outcome, error }: AttemptResult): void {
    const row = this.rows.get(attempt);
    if (!row) return;
    row.ended = { outcome, afterMs: performance.now() - this.startedAt };
    row.doing = error ? `${outcome}: ${preview(error.message)}` : outcome;
    this.log(row, `${outcome} after ${showDuration(row.ended.afterMs)}`);
  }

  /** Erases the board and holds remarks back while `ask` has the terminal. */
  async aside<T>(ask: () => Promise<T>): Promise<T> {
    this.erase();
    const held: string[] = [];
    this.held = held;
    try {
      return await ask();
    } finally {
      this.held = undefined;
      for (const text of held) this.ui.remark(text);
    }
  }

  [Symbol.dispose](): void {
    clearInterval(this.timer);
    this.erase();
  }

  private log(row: BoardRow, text: string): void {
    if (!this.isLive && !this.ui.isJson) this.remark(row, text);
  }

  private remark({ label }: BoardRow, text: string): void {
    this.erase();
    if (this.held) this.held.push(`[${label}] ${text}`);
    else this.ui.remark(`[${label}] ${text}`);
  }

  /** Moves to the board's first line, and clears from there. */
  private get clearing(): string {
    return this.drawn > 0 ? `\r\x1b[${this.drawn}A\x1b[J` : "";
  }

  private erase(): void {
    writeAll(2, Buffer.from(this.clearing));
    this.drawn = 0;
  }

  private draw(): void {
    if (this.held) return;
    const { colors } = this.ui;
    const elapsed = performance.now() - this.startedAt;
    const spinner = colors.cyan(SPINNER.charAt(Math.floor(elapsed / FRAME_MS) % SPINNER.length));
    const rows = Array.from(this.rows.values(), ({ label, calls, doing, ended }) => [
      `${ended ? markOf(ended.outcome, colors) : spinner} ${colors.bold(cut(label, LABEL_WIDTH))}`,
      colors.dim(showDuration(ended?.afterMs ?? elapsed)),
      colors.dim(count(calls, "call")),
      inert(doing),
    ]);
    const footer = colors.dim(this.signal?.aborted ? "Cancelling…" : "Ctrl-C cancels all.");
    // A line that wrapped, or scrolled off the screen, could not be drawn over.
    const lines = [...table(rows, [1]), footer]
      .slice(0, (process.stderr.rows || 24) - 1)
      .map((line) => cut(line, (process.stderr.columns || 80) - 1));
    writeAll(2, Buffer.from(`${this.clearing}${lines.join("\n")}\n`));
    this.drawn = lines.length;
  }
}

/** Where each agent worked, and why any failed. */
export function showAttempts(results: readonly AttemptResult[], colors: Colors): string[] {
  const places = results.map(({ outcome, label, directory }) => [
    `${markOf(outcome, colors)} ${inert(label)}`,
    quotePath(directory),
  ]);
  const errors = results.flatMap(({ label, error }) =>
    error ? [colors.red(inert(`${label}: ${error.message}`))] : [],
  );
  return [...table(places), ...(errors.length > 0 ? ["", ...errors] : [])];
}
