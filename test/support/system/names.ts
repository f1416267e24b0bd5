/** What the disks under the sandboxes allow in a file's name. APFS folds case, and refuses what is not UTF-8. */
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { SCRATCH } from "../sandbox";
import { lacks } from "./tools";

/** Whether, once a file is made as `written`, something is found as `sought`. Both are Latin-1. */
function isFound(parent: string, written: string, sought: string): boolean {
  const folder = mkdtempSync(`${parent}/mendcode-probe-`);
  const pathOf = (name: string) => Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(name, "latin1")]);
  try {
    writeFileSync(pathOf(written), "");
    return existsSync(pathOf(sought));
  } catch {
    return false;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const DISKS = [SCRATCH, tmpdir()];

export function lacksCaseSensitiveDisk(): boolean {
  const folds = DISKS.some((disk) => isFound(disk, "name", "NAME"));
  return lacks("a disk that tells upper from lower case", !folds);
}

export function lacksNonUtf8Names(): boolean {
  const takesThem = DISKS.every((disk) => isFound(disk, "caf\xe9", "caf\xe9"));
  return lacks("a disk that takes names that are not UTF-8", takesThem);
}

/**
 * A letter as escapes for `printf`, for a test in which an odd name is one case among others. It is in Latin-1, so
 * not valid UTF-8, wherever the disk allows that.
 */
export function oddLetter(letter: string): string {
  const bytes = Buffer.from(letter, lacksNonUtf8Names() ? "utf8" : "latin1");
  return Array.from(bytes, (byte) => `\\${byte.toString(8)}`).join("");
}
