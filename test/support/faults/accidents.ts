/** Two files differ from run to run in a way that no command can tell, and would make every state of the disk new. */
import { lstatSync } from "node:fs";
import type { Sandbox } from "../sandbox";

/** The content of a file as it counts for a fingerprint. */
export function withoutAccidents(repo: Sandbox, path: string, content: Buffer): Buffer | string {
  // How long a count took can only put off the next count, which is never due within the seconds of the fixed clock.
  if (path.endsWith("/mendcode/disk-usage")) return content.toString("latin1").replace(/"tookMs":[\d.]+/, '"tookMs":0');
  // A standby notes the inode and time of the file that names it, only to see whether they are still the same.
  if (path.endsWith("/standby")) {
    const pointer = lstatSync(`${repo.root}/.git/mendcode-standby`, { throwIfNoEntry: false });
    if (content.toString() === `${pointer?.ino} ${pointer?.ctimeMs}`) return "still the same";
  }
  return content;
}
