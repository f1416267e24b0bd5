import type { Dirent, Stats } from "node:fs";
import { entriesOf, lstatIfPresent } from "../base/disk";
import { childPath, compareText, fromByteString, onDisk } from "../base/paths";
import type { Folder } from "./folder";
import { type EntryKind, unfitForTree, type Verdict } from "./policy";

export type Listed = [name: string, isFolder: boolean, verdict: Verdict];

function kindOf(entry: Dirent | Stats | undefined): EntryKind | undefined {
  if (entry?.isFile()) return "file";
  if (entry?.isDirectory()) return "folder";
  return entry?.isSymbolicLink() ? "link" : undefined;
}

/** An earlier scan's listing, in the form of a new one. */
export function listingOf({ files, subfolders, skipped }: Folder): Listed[] {
  return [
    ...Array.from(
      files,
      ([name, { skip }]): Listed => [name, false, skip === "too_large" || skip === "unreadable" ? {} : { skip }],
    ),
    ...subfolders.map(({ name, ignored }): Listed => [name, true, { ignored }]),
    ...skipped.map(({ name, isFolder, reason }): Listed => [name, isFolder, { skip: reason }]),
  ];
}

/** Lists a folder anew. Earlier verdicts are reused where possible, so most scans need not read git's index. */
export function listFolder(
  root: string,
  folder: string,
  earlier: readonly Listed[],
  judge: (path: string, kind: EntryKind) => Verdict,
): Listed[] {
  const known = new Map(earlier.map((listed) => [listed[0], listed]));
  return entriesOf(onDisk(root, folder))
    .filter(({ bytes }) => bytes !== ".git")
    .sort((a, b) => compareText(a.bytes, b.bytes))
    .map(({ bytes, entry }): Listed => {
      const name = fromByteString(bytes);
      const path = childPath(folder, name);
      // Some file systems give no type in a listing.
      const kind = kindOf(entry) ?? kindOf(lstatIfPresent(onDisk(root, path))) ?? "special";
      const isFolder = kind === "folder";
      const unfit = unfitForTree(name, kind);
      if (unfit) return [name, isFolder, { skip: unfit }];
      const old = known.get(name);
      const holds = old?.[1] === isFolder && (old[2].skip === "ignored" || (isFolder && !old[2].skip));
      return holds ? old : [name, isFolder, judge(path, kind)];
    });
}
