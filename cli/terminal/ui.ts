import { writeSync } from "node:fs";
import type { Environment } from "../../git/base/environment";
import { errno } from "../../git/base/errors";
import { platform } from "../../git/platform/current";
import { wrapWords } from "./wrap-words";

const STYLES = [
  "bold",
  "dim",
  "red",
  "green",
  "yellow",
  "blue",
  "magenta",
  "cyan",
  "inverse",
  "strikethrough",
] as const;
export type Colors = Record<(typeof STYLES)[number], (text: string) => string>;

export const PLAIN = Object.fromEntries(STYLES.map((style) => [style, (text: string) => text])) as Colors;

/** Writes straight to a descriptor, since touching `process.stdout` costs 17 ms. False once the reader has gone. */
export function writeAll(fd: number, data: Uint8Array): boolean {
  for (let written = 0; written < data.length; ) {
    try {
      written += writeSync(fd, data, written);
    } catch (error) {
      if (errno(error) === "EPIPE" || errno(error) === "EIO") return false;
      if (errno(error) !== "EAGAIN") throw error;
      Bun.sleepSync(1);
    }
  }
  return true;
}

export async function isTerminal(fd: number): Promise<boolean> {
  return platform.mayBeTerminal(fd) && (await import("node:tty")).isatty(fd);
}

/** Spells out control characters, such as ESC as `\u001b`, so that recorded text cannot command the terminal. */
export function inert(text: string): string {
  return text
    .replace(/\r\n/g, "\n")
    .replace(
      /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu,
      (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
}

/**
 * Lines for people. A string is a sentence or a row, which is wrapped on a terminal. A nested list or generator, such
 * as a patch, is printed as it is, and a generator is never held whole.
 */
export type Lines = Iterable<string | Iterable<string>>;

export function* eachLine(lines: Lines): Generator<string> {
  for (const stretch of lines) yield* typeof stretch === "string" ? [stretch] : stretch;
}

function* fitted(lines: Lines, width: number | undefined): Lines {
  for (const stretch of lines) yield typeof stretch === "string" && width ? wrapWords(stretch, width) : stretch;
}

/** The columns of stderr, if that is a terminal. */
export function remarkWidth(): number | undefined {
  return (platform.mayBeTerminal(2) && process.stderr.columns) || undefined;
}

const BATCH_CHARACTERS = 1 << 16;

function* inBatches(lines: Lines): Generator<string> {
  let batch = "";
  for (const line of eachLine(lines)) {
    batch += `${line}\n`;
    if (batch.length < BATCH_CHARACTERS) continue;
    yield batch;
    batch = "";
  }
  if (batch) yield batch;
}

/** Results go to stdout, and remarks to stderr. */
export class Ui {
  /** Shows a result that is taller than the terminal. False if it could not. */
  private pager: ((text: string) => boolean) | undefined;
  /** False once a result has met a closed pipe. */
  hasReader = true;

  constructor(
    readonly isJson: boolean,
    readonly colors: Colors = PLAIN,
    /** The terminal's columns, if stdout is one. */
    readonly width?: number,
  ) {}

  static async create(env: Environment, isJson: boolean): Promise<Ui> {
    const onTerminal = !isJson && (await isTerminal(1));
    const isForced = Boolean(env.FORCE_COLOR) && env.FORCE_COLOR !== "0";
    const isColored = !isJson && !env.NO_COLOR && (isForced || (onTerminal && env.TERM !== "dumb"));
    const colors = isColored ? (await import("picocolors")).default.createColors(true) : PLAIN;
    return new Ui(isJson, colors, (onTerminal && process.stdout.columns) || undefined);
  }

  /** From now on, a result that does not fit on the terminal goes through the user's pager. */
  async usePager(env: Environment): Promise<void> {
    if (this.width === undefined) return;
    const { page } = await import("./pager");
    this.pager = (text) => text.split("\n").length > process.stdout.rows && page(text, env);
  }

  /** For a command that goes on printing, which a pager would hold back. */
  dropPager(): void {
    this.pager = undefined;
  }

  get isColored(): boolean {
    return this.colors !== PLAIN;
  }

  /** One result, as a JSON document or as lines for people. */
  result(json: unknown, lines: () => Lines): void {
    const batches = inBatches(this.isJson ? [JSON.stringify(json)] : fitted(lines(), this.width));
    for (const text of this.pager ? [[...batches].join("")] : batches) {
      if (this.pager?.(text)) return;
      this.hasReader = writeAll(1, Buffer.from(text));
      if (!this.hasReader) return;
    }
  }

  print(text: string): void {
    if (!this.isJson) writeAll(1, Buffer.from(`${wrapWords(text, this.width).join("\n")}\n`));
  }

  remark(text: string): void {
    writeAll(2, Buffer.from(`${wrapWords(inert(text), remarkWidth()).join("\n")}\n`));
  }

  hint(text: string): void {
    if (!this.isJson) this.remark(`hint: ${text}`);
  }

  async canPrompt(): Promise<boolean> {
    return !this.isJson && (await isTerminal(0)) && (await isTerminal(2));
  }
}
