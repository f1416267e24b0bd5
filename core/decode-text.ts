import { UserError } from "./errors";

/** A file that a person wrote: UTF-8, or UTF-16 with its byte-order mark. */
export function decodeText(content: Buffer, file: string): string {
  const mark = content.length >= 2 ? content.readUInt16BE(0) : 0;
  const encoding = mark === 0xfffe ? "utf-16le" : mark === 0xfeff ? "utf-16be" : "utf-8";
  try {
    return new TextDecoder(encoding as "utf-8", { fatal: true }).decode(content);
  } catch {
    throw new UserError("invalid_input", `${file} is not UTF-8 text.`, "Save it as UTF-8.");
  }
}
