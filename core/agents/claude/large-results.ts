/** Claude Code moves a large tool result to `<conversation>/tool-results/`, and logs only its start and the path. */
import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { basename } from "../../../git/platform/paths";
import { unlessUnreadable } from "../shared/sub-agent-logs";
import { folderBeside } from "./folders";

const POINTER = /^<persisted-output>\n.*Full output saved to: (.+)\n/;
/** Of a file of more than twice this size, only this much of each end is read, to keep the hook quick. */
const END_BYTES = 1 << 20;

function textIn(file: string): string | undefined {
  const fd = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  try {
    const stat = fstatSync(fd);
    if (!stat.isFile()) return undefined;
    const read = (start: number, length: number) => {
      const buffer = Buffer.allocUnsafe(length);
      return buffer.toString("utf8", 0, readSync(fd, buffer, 0, length, start));
    };
    if (stat.size <= 2 * END_BYTES) return read(0, stat.size);
    // Only whole lines are taken, since half a secret would not be recognised.
    const head = read(0, END_BYTES);
    const tail = read(stat.size - END_BYTES, END_BYTES);
    const start = head.slice(0, head.lastIndexOf("\n") + 1);
    const end = tail.includes("\n") ? tail.slice(tail.indexOf("\n")) : "";
    return start ? `${start}… the middle of ${stat.size} bytes is left out …${end}` : undefined;
  } finally {
    closeSync(fd);
  }
}

/**
 * The whole result, or `logged` if that is all there is. The file is looked for only beside the log, since a tool's
 * output could name any path.
 */
export function wholeResult(logged: string, log: string | undefined): string {
  const path = POINTER.exec(logged)?.[1];
  if (path === undefined || log === undefined) return logged;
  return unlessUnreadable(() => textIn(`${folderBeside(log, "tool-results")}/${basename(path)}`)) ?? logged;
}
