import { withoutTerminalCodes } from "../secrets/terminal-codes";
import { UserError } from "./errors";

export const PREVIEW_LENGTH = 120;
const CLIP_GAP = " […] ";

/** The start of a text on one line, without control characters or codes, never cut inside a character. */
export function preview(text: string, length = PREVIEW_LENGTH): string {
  const line = withoutTerminalCodes(text.trimStart().slice(0, length * 40))
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
  if (line.length <= length) return line.toWellFormed();
  return Array.from(line.slice(0, length * 2))
    .slice(0, length)
    .join("")
    .toWellFormed();
}

/** Keeps the start and the end of a text that is over `limit` bytes, and says how much is gone. For stored text. */
export function shorten(text: string, limit: number): string {
  if (text.length * 3 <= limit || Buffer.byteLength(text) <= limit) return text;
  const bytes = Buffer.from(text);
  const half = Math.max(0, Math.floor((limit - 48) / 2));
  const start = bytes.toString("utf8", 0, half).replace(/\ufffd+$/, "");
  const end = bytes.toString("utf8", bytes.length - half).replace(/^\ufffd+/, "");
  return `${start}\n… ${bytes.length - 2 * half} bytes left out …\n${end}`;
}

/** Keeps the start and the end of a text that is over `limit` characters. For text that a model is to read. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const room = Math.max(0, limit - CLIP_GAP.length);
  const start = Math.ceil(room * 0.6);
  return (text.slice(0, start) + CLIP_GAP + text.slice(text.length - (room - start)))
    .slice(0, Math.max(0, limit))
    .toWellFormed();
}

export function isText(content: Buffer): boolean {
  return !content.includes(0) && content.equals(Buffer.from(content.toString()));
}

/** A file that a person wrote, without its byte-order mark and with `\n` for every kind of line end. */
export function decodeText(content: Buffer, file: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(content).replace(/\r\n?/g, "\n");
  } catch {
    throw new UserError("invalid_input", `${file} is not UTF-8 text.`, "Save it as UTF-8.");
  }
}
