import type { BlameOptions } from "../../core/blame/blame";
import { lstatIfPresent } from "../../git/base/disk";
import { resolve } from "../../git/platform/paths";
import { UsageError } from "../framework/command";

/** `FILE`, `FILE:LINE` or `FILE:LINE-LINE`. A file's own name may end in a colon and a number. */
export function parseFileLines(cwd: string, target: string): { file: string; range?: BlameOptions["range"] } {
  const [, file, first, last = first] = /^(.+):(\d+)(?:[-,](\d+))?$/s.exec(target) ?? [];
  if (!file || lstatIfPresent(resolve(cwd, target))) return { file: target };
  const range = { first: Number(first), last: Number(last) };
  if (range.first < 1 || range.last < range.first)
    throw new UsageError("Lines are counted from 1, and a range names its first line first.");
  return { file, range };
}
