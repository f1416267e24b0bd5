/** A terminal's colour and cursor codes, and its links. `Bun.stripANSI` will not do, since this also runs in Node. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: the codes begin with one
const TERMINAL_CODES = /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[()][0AB]/g;

export function withoutTerminalCodes(text: string): string {
  return text.replace(TERMINAL_CODES, "");
}
