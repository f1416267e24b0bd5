/** Finds the files to protect, starting from the paths that a snapshot left out as ignored or as credentials. */

import type { Stats } from "node:fs";
import { entriesOf, lstatIfPresent } from "../base/disk";
import { isAbsent, isDenied } from "../base/errors";
import { childPath, fromByteString, isReservedName, lineage, onDisk, parentPath } from "../base/paths";
import { whyUnusable } from "../platform/paths";
import { sameStamp } from "../snapshot/stamp";
import type { SnapshotView } from "../snapshot/view";
import type { Gap, Item } from "./inventory";
import { isLog, MAX_LOG_BYTES, type ProtectPolicy, type ProtectRules } from "./rules";

interface Entry {
  path: string;
  isFolder: boolean;
}

/** The files that one folder offers. The folder is absent for those that the snapshot names one by one. */
interface Offer {
  folder?: Item;
  files: string[];
}

export function isFolderItem({ stamp }: Item): boolean {
  return (stamp.mode & 0o170000) === 0o040000;
}

export function itemOf({ mtimeMs, ctimeMs, size, ino, mode }: Stats, gap?: Gap): Item {
  return { stamp: { mtimeMs, ctimeMs, size, ino, mode }, gap };
}

export class ProtectWalk {
  readonly items = new Map<string, Item>();
  /** False if a path went between the snapshot and this walk. It may come back with no change to the snapshot. */
  foundAll = true;
  private readonly offers: Offer[] = [];
  /** Folders to list. In a rebuildable one, only what the policy includes counts. */
  private readonly queue: [path: string, folder: Item][] = [];
  private readonly rebuildable = new Map<string, boolean>();
  private previousByFolder: Map<string, [string, Item][]> | undefined;

  /** `previous` is the last scan's result under the same policy. */
  constructor(
    private readonly root: string,
    private readonly rules: ProtectRules,
    private readonly policy: ProtectPolicy,
    private readonly previous: ReadonlyMap<string, Item>,
  ) {}

  run(view: SnapshotView): void {
    const loose: Offer = { files: [] };
    for (const [path, reason] of view.uncaptured)
      if (reason === "ignored" || reason === "credentials") this.start(path, view, loose);
    // The loop also reaches the folders that it adds, so the shallow ones come first.
    for (const [path, folder] of this.queue) this.enter(path, folder);
    this.allot([loose, ...this.offers.sort((a, b) => a.files.length - b.files.length)]);
  }

  private start(path: string, view: SnapshotView, loose: Offer): void {
    const { rules } = this;
    const stat = this.stat(path);
    if (!stat) {
      this.foundAll = false;
      return;
    }
    const isFolder = stat.isDirectory();
    if (rules.isExcluded(path, isFolder)) return;
    const isWanted = isFolder
      ? rules.isIncluded(path, true) || rules.includesSomethingIn(path)
      : rules.isIncluded(path, false) || rules.isCredential(path);
    // A folder such as `dist` is not itself ignored if git tracks a `.gitkeep` in it, or it has its own `.gitignore`.
    const above = isWanted ? undefined : [...lineage(parentPath(path))].findLast((it) => this.isRebuildable(it, view));
    const aboveStat = above !== undefined && !this.items.has(above) && this.stat(above);
    if (aboveStat) this.items.set(above, { ...itemOf(aboveStat, "rebuildable"), isClosed: true });
    if (above !== undefined) return;
    if (isFolder) this.addFolder(path, stat, true);
    else if (isWanted || !rules.isRebuildableFile(path, true)) loose.files.push(path);
  }

  private isRebuildable(folder: string, { trees, snapshot }: SnapshotView): boolean {
    let verdict = this.rebuildable.get(folder);
    if (verdict === undefined) {
      const tree = trees.find(snapshot.files, folder);
      const holdsSource =
        tree &&
        trees
          .list(tree.id)
          .keys()
          .some((name) => !name.startsWith("."));
      verdict = this.rules.isRebuildableFolder(folder, !holdsSource);
      this.rebuildable.set(folder, verdict);
    }
    return verdict;
  }

  private addFolder(path: string, stat: Stats, isTopmost: boolean, isInRebuildable = false): void {
    const { rules } = this;
    const folder = itemOf(stat);
    this.items.set(path, folder);
    this.unlessDenied(folder, () => {
      if (rules.isRepository(path)) folder.gap = "repository";
      else if (!rules.isIncluded(path, true) && (isInRebuildable || rules.isRebuildableFolder(path, isTopmost)))
        folder.gap = "rebuildable";
      folder.isClosed =
        folder.gap === "repository" || (folder.gap === "rebuildable" && !rules.includesSomethingIn(path));
      if (!folder.isClosed) this.queue.push([path, folder]);
    });
  }

  private enter(path: string, folder: Item): void {
    const { rules } = this;
    const isRebuildable = folder.gap === "rebuildable";
    const offer: Offer = { folder, files: [] };
    this.offers.push(offer);
    for (const { path: inside, isFolder } of this.unlessDenied(folder, () => this.list(path, folder)) ?? []) {
      if (rules.isExcluded(inside, isFolder)) {
        folder.gap ??= "excluded";
        continue;
      }
      const mayBeRebuilt = isRebuildable || (!isFolder && rules.isRebuildableFile(inside, false));
      if (mayBeRebuilt && !rules.isIncluded(inside, isFolder) && !(isFolder && rules.includesSomethingIn(inside)))
        continue;
      if (!isFolder) offer.files.push(inside);
      else if (this.queue.length >= this.policy.maxFiles) folder.gap = "over_limit";
      else {
        const stat = this.stat(inside);
        if (stat?.isDirectory()) this.addFolder(inside, stat, false, isRebuildable);
      }
    }
  }

  /** A folder that is past the limit may be huge, so it is listed again only once it has changed. */
  private list(path: string, folder: Item): Entry[] {
    const before = this.previous.get(path);
    if (before?.gap === "over_limit" && sameStamp(before.stamp, folder.stamp)) {
      folder.gap = "over_limit";
      this.previousByFolder ??= Map.groupBy(this.previous, ([inside]) => parentPath(inside));
      return (this.previousByFolder.get(path) ?? []).map(([inside, item]) => ({
        path: inside,
        isFolder: isFolderItem(item),
      }));
    }
    return entriesOf(onDisk(this.root, path)).flatMap(({ bytes, entry }) => {
      const name = fromByteString(bytes);
      const inside = childPath(path, name);
      // Some file systems give no type in a listing.
      const isFolder = entry.isDirectory() || (!entry.isFile() && this.stat(inside)?.isDirectory() === true);
      return isReservedName(name) || whyUnusable(name) ? [] : { path: inside, isFolder };
    });
  }

  /**
   * Credentials come first, then the offers in order, so that one huge folder does not crowd out the small ones. In an
   * offer, the files that have a copy keep their place.
   */
  private allot(offers: readonly Offer[]): void {
    const { maxFileBytes, maxFiles, maxTotalBytes } = this.policy;
    let files = 0;
    let bytes = 0;
    const take = (path: string, { folder }: Offer) => {
      if (this.items.has(path)) return;
      if (folder && files >= maxFiles) {
        folder.gap = "over_limit";
        return;
      }
      const stat = this.stat(path);
      if (!stat?.isFile() && !stat?.isSymbolicLink()) return;
      const item = itemOf(stat);
      if (stat.size > MAX_LOG_BYTES && isLog(path) && !this.rules.isIncluded(path, false)) item.gap = "large_log";
      else if (stat.size > maxFileBytes) item.gap = "too_large";
      else if (files >= maxFiles || bytes + stat.size > maxTotalBytes) item.gap = "over_limit";
      else bytes += stat.size;
      files++;
      this.items.set(path, item);
    };
    for (const offer of offers) for (const path of offer.files) if (this.rules.isCredential(path)) take(path, offer);
    for (const offer of offers) {
      for (const path of offer.files) if (this.previous.get(path)?.id) take(path, offer);
      for (const path of offer.files) take(path, offer);
    }
  }

  private stat(path: string): Stats | undefined {
    const folder = this.items.get(parentPath(path));
    return this.unlessDenied(folder, () => lstatIfPresent(onDisk(this.root, path)));
  }

  private unlessDenied<T>(folder: Item | undefined, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (isAbsent(error)) return undefined;
      if (!isDenied(error)) throw error;
      if (folder) folder.gap = "unreadable";
      return undefined;
    }
  }
}
