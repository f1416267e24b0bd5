/** What is protected in a worktree, and the earlier versions that `recover` can put back. */

import { isWithin, lineage } from "../../git/base/paths";
import { type Gap, Inventory } from "../../git/protect/inventory";
import type { Repository } from "../../git/repository/repository";
import { AGENTS } from "../agents/registry";
import { lastChangeOf, type ProtectedRecord, readRecords } from "../store/protected-changes";
import type { Workspace } from "../store/workspace";

/** As of the last scan. */
export interface ProtectionJson {
  enabled: boolean;
  /** How many files have a copy, and their size. */
  files: number;
  bytes: number;
  /** Those files, or the topmost ignored folders that hold them. Credentials come first. */
  examples: string[];
  /** `bytes` is given for a file that is too large. */
  unprotected: { path: string; reason: Gap; bytes?: number }[];
}

/** Undefined before the first scan. */
export function queryProtection({ repository, config }: Workspace): ProtectionJson | undefined {
  const enabled = config.protect.enabled && config.snapshot.enabled;
  const inventory = enabled ? Inventory.read(repository) : undefined;
  if (enabled && !inventory) return undefined;
  const setUp = AGENTS.flatMap(({ projectFiles }) =>
    projectFiles.setUp.map((name) => `${projectFiles.folder}/${name}`),
  );
  // What `init` wrote is protected too, but is not what the user asks about.
  const items = new Map(
    inventory
      ?.items()
      .entries()
      .filter(([path]) => !setUp.some((own) => isWithin(path, own))),
  );
  const copied = [...items].filter(([, { id }]) => id);
  const credentials = inventory?.heading.credentials.filter((path) => items.get(path)?.id) ?? [];
  const topmost = (path: string) =>
    [...lineage(path)].findLast((above) => items.has(above) && !items.get(above)?.isClosed) ?? path;
  return {
    enabled,
    files: copied.length,
    bytes: copied.reduce((sum, [, { stamp }]) => sum + stamp.size, 0),
    examples: [...new Set([...credentials, ...copied.map(([path]) => topmost(path)).sort()])],
    unprotected: [...items].flatMap(([path, { gap, stamp }]) =>
      gap ? { path, reason: gap, bytes: gap === "too_large" ? stamp.size : undefined } : [],
    ),
  };
}

export interface ProtectedCopyJson {
  id: string;
  at: number;
  /** Both are absent for a change between turns. */
  session?: string;
  turn?: number;
  directory: string;
  /** The paths whose earlier content is kept. */
  files: string[];
}

function copyJson({ local }: Repository, record: ProtectedRecord): ProtectedCopyJson {
  const changes = record.steps.flatMap((step) => step.changes).filter(({ isSame }) => !isSame);
  const earliest = Array.from(Map.groupBy(changes, ({ path }) => path).values(), ([first]) => first);
  return {
    id: record.id,
    at: lastChangeOf(record),
    session: record.turn?.session,
    turn: record.turn?.number,
    directory: record.steps.at(-1)?.directory ?? "",
    files: earliest.flatMap((change) =>
      change?.from?.id && local.protectedObjects.has(change.from.id) ? change.path : [],
    ),
  };
}

/** Newest first. With `session`, an id, only what its turns changed. */
export function queryProtectedCopies(repository: Repository, limit: number, session?: string): ProtectedCopyJson[] {
  return readRecords(repository)
    .values()
    .filter(({ turn }) => !session || turn?.session === session)
    .map((record) => copyJson(repository, record))
    .filter(({ files }) => files.length > 0)
    .take(limit)
    .toArray();
}
