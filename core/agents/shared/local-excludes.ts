import { readIfPresent, replaceFile } from "../../../git/base/disk";
import type { Repository } from "../../../git/repository/repository";

/** Keeps a file that `init` wrote out of `git status` and of snapshots, by the repository's unshared exclude list. */
export function setExcluded({ location }: Repository, path: string, isExcluded: boolean): void {
  const file = `${location.commonDir}/info/exclude`;
  const text = readIfPresent(file)?.toString("latin1") ?? "";
  const entry = `# Added by mendcode init\n/${path}\n`;
  if (text.includes(entry) === isExcluded) return;
  const separator = text === "" || text.endsWith("\n") ? "" : "\n";
  replaceFile(file, Buffer.from(isExcluded ? text + separator + entry : text.replace(entry, ""), "latin1"));
}

/** Also the entries for files that are gone, or that are in a worktree which is. */
export function removeAllExcludes({ location }: Repository): void {
  const file = `${location.commonDir}/info/exclude`;
  const text = readIfPresent(file)?.toString("latin1") ?? "";
  const rest = text.replace(/^# Added by mendcode init\n\/.*\n/gm, "");
  if (rest !== text) replaceFile(file, Buffer.from(rest, "latin1"));
}
