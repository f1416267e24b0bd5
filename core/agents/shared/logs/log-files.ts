/** Finding a project's logs in an agent's folders. */

import { statSync } from "node:fs";
import { listIfPresent } from "../../../../git/base/disk";
import { unlessUserError } from "../../../base/errors";
import type { Fields } from "../fields";
import type { FoundLog } from "./importer";
import { Source } from "./source";

const OPENING_ROWS = 200;

/** The paths of a folder's files and subfolders whose names `accepts` agrees to. */
export function inside(folder: string, accepts: (name: string) => boolean): string[] {
  return listIfPresent(folder)
    .filter(accepts)
    .map((name) => `${folder}/${name}`);
}

export function logFiles(paths: readonly string[], limit: number): FoundLog[] {
  return paths.flatMap((path) => {
    const stat = statSync(path, { throwIfNoEntry: false });
    return stat?.isFile() ? [{ name: path, modifiedAt: stat.mtimeMs, open: () => Source.open(path, limit) }] : [];
  });
}

/** The first thing that `pick` finds in a file's opening rows. Undefined also if they cannot be read. */
export function peek<T>(path: string, pick: (row: Fields) => T | undefined): T | undefined {
  return unlessUserError(() => {
    using source = Source.open(path, Number.POSITIVE_INFINITY);
    return source
      .rows()
      .take(OPENING_ROWS)
      .map(({ value }) => pick(value))
      .find((found) => found !== undefined);
  });
}
