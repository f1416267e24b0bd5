/**
 * Keeps a copy of each ignored or credential file, in objects that only their owner can read. A scan that finds nothing
 * changed costs one stat for each protected path.
 */
import { statfsSync } from "node:fs";
import { lstatIfPresent } from "../base/disk";
import { isAbsent, isDenied } from "../base/errors";
import { onDisk } from "../base/paths";
import { collectIfLarge } from "../objects/memory";
import type { ObjectStore } from "../objects/store";
import type { RepositoryLock } from "../repository/lock";
import type { Repository } from "../repository/repository";
import { readContent } from "../snapshot/file-content";
import { isLink } from "../snapshot/folder";
import type { Snapshot } from "../snapshot/snapshot";
import { distrusted, isRacy, sameStamp } from "../snapshot/stamp";
import { SnapshotView } from "../snapshot/view";
import { changesBetween, type ProtectedChange } from "./changes";
import { encodeInventory, type Inventory, type Item } from "./inventory";
import { type ProtectPolicy, ProtectRules } from "./rules";
import { isFolderItem, itemOf, ProtectWalk } from "./walk";

/** How many are listed. Each is read whenever a conversation is redacted. */
const EARLIER_CREDENTIALS = 20;

export interface ScanRequest {
  snapshot: Snapshot;
  policy: ProtectPolicy;
  policyHash: string;
  /** How much one scan may copy. The rest waits for the next. */
  maxNewBytes: number;
  previous: Inventory | undefined;
}

export interface ProtectScan {
  /** Empty for a first scan. */
  changes: ProtectedChange[];
  /** The new inventory. Store it after the changes, or a crash in between would lose them. */
  inventory: string;
}

/** Returns false if the file has gone. */
function copy(objects: ObjectStore, file: string | Buffer, item: Item, limit: number): boolean {
  try {
    const content = readContent(file, isLink(item.stamp.mode), limit);
    if (content) item.id = objects.write("blob", content);
    else item.gap = "not_yet";
    collectIfLarge(content?.length ?? 0);
  } catch (error) {
    if (isAbsent(error)) return false;
    if (!isDenied(error)) throw error;
    item.gap = "unreadable";
  }
  return true;
}

/** Copies must not be what fills the disk. */
function roomFor(objects: ObjectStore): number {
  const { bavail, bsize, blocks } = statfsSync(objects.directory);
  return blocks > 0 ? (bavail * bsize) / 2 : Number.POSITIVE_INFINITY;
}

/** The files that are no longer to be protected but are still there, as after a change to `.gitignore`. */
function leaving(root: string, before: ReadonlyMap<string, Item>, now: ReadonlyMap<string, Item>): Map<string, Item> {
  const items = new Map<string, Item>();
  for (const [path, old] of before) {
    if (now.has(path)) continue;
    try {
      const stat = lstatIfPresent(onDisk(root, path));
      if (stat) items.set(path, itemOf(stat, old.gap));
    } catch (error) {
      if (!isDenied(error)) throw error;
      items.set(path, old);
    }
  }
  return items;
}

export function scanProtected(repository: Repository, lock: RepositoryLock, request: ScanRequest): ProtectScan {
  const { root, local } = repository;
  const { snapshot, policy, policyHash, previous } = request;
  const at = Date.now();
  const objects = local.writableProtectedObjects(lock);
  const before = previous?.items() ?? new Map<string, Item>();
  const isSamePolicy = previous?.heading.policy === policyHash;
  const rules = new ProtectRules(root, policy);
  const walk = new ProtectWalk(root, rules, policy, isSamePolicy ? before : new Map());
  const view = new SnapshotView(repository.objects, snapshot);
  walk.run(view);
  const left = leaving(root, before, walk.items);
  // What the config now excludes must not be copied once more.
  if (!isSamePolicy) for (const path of left.keys()) before.delete(path);
  const now = new Map([...walk.items, ...(isSamePolicy ? left : [])]);

  const unread: [string, Item][] = [];
  for (const [path, item] of now) {
    if (item.gap || isFolderItem(item)) continue;
    const old = before.get(path);
    if (old?.id && sameStamp(old.stamp, item.stamp)) item.id = old.id;
    else unread.push([path, item]);
  }
  let budget = unread.length > 0 ? Math.min(request.maxNewBytes, roomFor(objects)) : 0;
  for (const [path, item] of unread.sort(([, a], [, b]) => a.stamp.size - b.stamp.size)) {
    budget -= item.stamp.size;
    if (budget < 0) item.gap = "not_yet";
    else if (!copy(objects, onDisk(root, path), item, policy.maxFileBytes)) now.delete(path);
  }
  objects.flush();

  const exposed = new Set(left.keys().filter((path) => before.get(path)?.id && view.entry(path)));
  const isGrowing = (path: string) => rules.isGrowing(path);
  const changes = previous ? changesBetween(before, now, { lastScanAt: previous.heading.at, isGrowing, exposed }) : [];
  const kept = new Map([...walk.items].filter(([path]) => now.has(path)));
  for (const item of kept.values()) if (isRacy(item.stamp, at)) item.stamp = distrusted(item.stamp);
  const isDone = walk.foundAll && kept.size === walk.items.size && !kept.values().some(({ gap }) => gap === "not_yet");
  const credentials = [...kept].flatMap(([path, item]) =>
    !isFolderItem(item) && rules.isCredential(path) ? path : [],
  );
  const replaced = changes.flatMap(({ path, from, to }) =>
    from?.type === "file" && from.id && from.id !== to?.id && rules.isCredential(path) ? { path, id: from.id } : [],
  );
  const earlierCredentials = [...replaced, ...(previous?.heading.earlierCredentials ?? [])].slice(
    0,
    Math.max(replaced.length, EARLIER_CREDENTIALS),
  );
  const since = previous?.heading.since ?? at;
  const keeps = { days: policy.days, bytes: policy.maxTotalBytes };
  const heading = {
    policy: policyHash,
    meta: isDone ? snapshot.meta : "",
    at,
    since,
    keeps,
    credentials,
    earlierCredentials,
  };
  return { changes, inventory: encodeInventory(heading, kept) };
}
