import { closeSync, openSync } from "node:fs";
import { UserError } from "../../core/base/errors";
import type { Environment } from "../../git/base/environment";
import { platform } from "../../git/platform/current";
import { isTerminal, writeAll } from "./ui";

/** In base64 this makes a sequence of 100,000 bytes. Many terminals drop or cut a longer one without a word. */
export const MAX_COPY_BYTES = 74_994;

/** GNU screen passes on an escape sequence only if it is short, so the sequence goes in pieces. */
const SCREEN_PIECE = /.{1,76}/gs;

/** OSC 52, which asks the terminal to set its clipboard, and so works over SSH too. */
function copySequence(text: string, env: Environment): string {
  const sequence = `\x1b]52;c;${Buffer.from(text).toString("base64")}\x07`;
  // tmux heeds the plain form with `set-clipboard on`, and the wrapped one with `allow-passthrough on`.
  if (env.TMUX) return `${sequence}\x1bPtmux;\x1b${sequence}\x1b\\`;
  return env.STY ? sequence.replace(SCREEN_PIECE, "\x1bP$&\x1b\\") : sequence;
}

export function tooLongToCopy(): UserError {
  return new UserError(
    "too_large",
    `A terminal's clipboard takes ${MAX_COPY_BYTES.toLocaleString("en")} bytes at most, and this is longer.`,
    "Write it to a file with `mendcode export -o FILE`, or trim it with --no-tools, --no-reasoning or --no-diffs.",
  );
}

function openTerminal(): number {
  try {
    return openSync(platform.terminalOutput, "w");
  } catch {
    throw new UserError(
      "invalid_input",
      "Copying needs a terminal, and there is none.",
      `Pipe the output to ${platform.clipboardPrograms} instead.`,
    );
  }
}

/** Asks the terminal to copy `text`. Terminals do not answer, so whether it did cannot be known. */
export async function copyToClipboard(text: string, env: Environment): Promise<void> {
  if (Buffer.byteLength(text) > MAX_COPY_BYTES) throw tooLongToCopy();
  const fd = (await isTerminal(2)) ? 2 : openTerminal();
  try {
    writeAll(fd, Buffer.from(copySequence(text, env)));
  } finally {
    if (fd !== 2) closeSync(fd);
  }
}
