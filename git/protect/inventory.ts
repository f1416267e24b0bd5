/** A worktree's protected files as its last scan found them, and the quick test of whether they are still so. */
import { lstatSync } from "node:fs";
import { lstatIfPresent, readIfPresent } from "../base/disk";
import { baseName, childPath, onDisk, parentPath, toByteString } from "../base/paths";
import type { Repository } from "../repository/repository";
import { NativeStat } from "../snapshot/native-stat";
import { type Stamp, sameStamp } from "../snapshot/stamp";

/** Why a path has no copy. `not_yet`: its scan had copied as much as one may, and a later one goes on. */
export const GAPS = [
  "rebuildable",
  "repository",
  "too_large",
  "large_log",
  "over_limit",
  "unreadable",
  "excluded",
  "not_yet",
] as const;
export type Gap = (typeof GAPS)[number];

/** A file, link or folder. A folder with the gap `over_limit` or `excluded` holds more than is listed. */
export interface Item {
  stamp: Stamp;
  /** The blob of its copy. */
  id?: string;
  gap?: Gap;
  /** A folder that is never entered, so that a change to it does not matter. */
  isClosed?: boolean;
}

export interface InventoryHeading {
  /** A hash of the settings that the scan ran under. */
  policy: string;
  /** The `meta/` of the snapshot whose ignored paths were scanned. Empty if the next scan has to look in any case. */
  meta: string;
  /** When the scan began. */
  at: number;
  /** When the first scan began, since which no change has gone unnoticed. */
  since: number;
  /** How long and how much this worktree wants kept. All worktrees share the copies. */
  keeps: { days: number; bytes: number };
  /** The credential files among the items, with or without a copy. */
  credentials: string[];
  /** The copies of credential files that have since been changed or deleted, newest first. They may have expired. */
  earlierCredentials: { path: string; id: string }[];
}

/** Every hook reads these, so they are lists, which are the quickest JSON to parse. */
type Row = [
  name: string,
  mtimeMs: number,
  ctimeMs: number,
  size: number,
  ino: number,
  mode: number,
  id: string,
  gap: Gap | "",
  isClosed: boolean,
];

interface Stored extends InventoryHeading {
  folders: [path: string, rows: Row[]][];
}

export function inventoriesFolder({ local }: Repository): string {
  return `${local.protectedDir}/inventories`;
}

export function inventoryFile(repository: Repository, worktreeKey: string = repository.worktreeKey): string {
  return `${inventoriesFolder(repository)}/${worktreeKey}`;
}

/** A checksum on the first line, then JSON. */
export function encodeInventory(heading: InventoryHeading, items: ReadonlyMap<string, Item>): string {
  const rowOf = ([path, { stamp, id = "", gap, isClosed = false }]: [string, Item]): Row => {
    const { mtimeMs, ctimeMs, size, ino, mode } = stamp;
    return [baseName(path), mtimeMs, ctimeMs, size, ino, mode, id, gap ?? "", isClosed];
  };
  const byFolder = Map.groupBy(items, ([path]) => parentPath(path));
  const stored: Stored = { ...heading, folders: Array.from(byFolder, ([path, inside]) => [path, inside.map(rowOf)]) };
  const json = JSON.stringify(stored);
  return `${Bun.hash(json)}\n${json}`;
}

function stampOf(row: Row): Stamp {
  return { mtimeMs: row[1], ctimeMs: row[2], size: row[3], ino: row[4], mode: row[5] };
}

export class Inventory {
  readonly heading: InventoryHeading;
  private readonly folders: Stored["folders"];

  private constructor({ folders, ...heading }: Stored) {
    this.heading = heading;
    this.folders = folders;
  }

  static exists(repository: Repository): boolean {
    return lstatIfPresent(inventoryFile(repository)) !== undefined;
  }

  /** Undefined if there is none yet, or it is damaged. */
  static read(repository: Repository, worktreeKey?: string): Inventory | undefined {
    const text = readIfPresent(inventoryFile(repository, worktreeKey))?.toString() ?? "";
    const lineEnd = text.indexOf("\n");
    const json = text.slice(lineEnd + 1);
    return text.slice(0, lineEnd) === String(Bun.hash(json)) ? new Inventory(JSON.parse(json)) : undefined;
  }

  items(): Map<string, Item> {
    const items = new Map<string, Item>();
    for (const [folder, rows] of this.folders) {
      for (const row of rows) {
        const [name, , , , , , id, gap, isClosed] = row;
        items.set(childPath(folder, name), {
          stamp: stampOf(row),
          id: id || undefined,
          gap: gap || undefined,
          isClosed,
        });
      }
    }
    return items;
  }

  /** Whether all that is listed still has its stat data. A new file changes that of its folder. */
  matchesDisk({ root, env }: Repository): boolean {
    const native = this.folders.length === 0 || env.MENDCODE_PORTABLE_STAT ? undefined : NativeStat.bind();
    try {
      return this.folders.every(([folder, rows]) => {
        const names = rows.map((row) => toByteString(row[0]));
        const stamps = native?.stamps(toByteString(`${root}/${folder}`), names);
        return rows.every((row, at) => {
          const [name, , , , , , , , isClosed] = row;
          return isClosed || sameStamp(stampOf(row), stamps?.[at] ?? lstatSync(onDisk(root, childPath(folder, name))));
        });
      });
    } catch {
      return false;
    }
  }
}
