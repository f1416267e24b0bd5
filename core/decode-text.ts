import { UserError } from "./errors";

/** A file that a person wrote, without its byte-order mark and with `\n` for every kind of line end. */
export function decodeText(content: Buffer, file: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(content).replace(/\r\n?/g, "\n");
  } catch {
    throw new UserError("invalid_input", `${file} is not UTF-8 text.`, "Save it as UTF-8.");
  }
}
