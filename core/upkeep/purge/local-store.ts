/** Purging the local store's safety copies. Waiting prompts are purged in `../purge-unsent.ts`. */

import { prettyJson } from "../../../git/base/stored-json";
import { blobEntry } from "../../../git/objects/tree";
import { type Change, isContent } from "../../../git/snapshot/compare";
import type { SnapshotEntry } from "../../../git/snapshot/view";
import { readRestores } from "../../store/restore-log";
import { keptCopyObjects, replaceRestoreLog, sweepCopies } from "../../store/restore-log-rewrite";
import type { LockedWorkspace } from "../../store/workspace";
import type { CommitPurger } from "./commits";
import { scrubJson } from "./conversation";
import type { Scrubber } from "./scrubber";

export interface LocalStorePurge {
  /** How many safety copies hold what is purged. */
  copies: number;
  /** A record of mendcode's own that would still hold the text afterwards, such as a session's id does. */
  remainsIn: string | undefined;
  apply(): void;
}

/** Writes nothing until `apply`. `rewritten` names the files of state that are purged by other means. */
export function planLocalStorePurge(
  { repository, lock }: LockedWorkspace,
  scrubber: Scrubber,
  commits: CommitPurger,
  rewritten: readonly string[],
): LocalStorePurge {
  const { local } = repository;
  const { objects } = local;
  // It refuses a damaged log, before anything has changed.
  keptCopyObjects(repository);
  const replacements = new Map<string, string>();
  const purgedBlob = (id: string) => scrubber.bytes(objects.read(id, "blob"));
  const side = (entry: SnapshotEntry | undefined, path: string) => {
    if (!isContent(entry) || !scrubber.hasTexts) return entry;
    const id = replacements.get(entry.id) ?? objects.hash("blob", purgedBlob(entry.id));
    replacements.set(entry.id, id);
    if (id !== entry.id) commits.remove(blobEntry(entry.id), path);
    return { ...entry, id };
  };
  const rewrite = (write: Change): Change[] => {
    const { path, from, to } = write;
    // Its content is purged with the protected copies.
    if (write.isProtected) return scrubber.coversPath(path) || scrubber.name(path) !== path ? [] : [write];
    if (!scrubber.coversPath(path)) return [{ path: scrubber.name(path), from: side(from, path), to: side(to, path) }];
    for (const entry of [from, to]) if (isContent(entry)) commits.remove(blobEntry(entry.id), path);
    return [];
  };
  let copies = 0;
  const restores = Array.from(readRestores(repository), ({ plan, end }) => {
    const old = plan();
    const { reason, checkout } = old;
    const next = { ...old, ...scrubJson(scrubber, { reason, checkout }), writes: old.writes.flatMap(rewrite) };
    if (!Bun.deepEquals(next, old)) copies++;
    return { plan: next, end };
  });
  const holdsText = (text = "") => scrubber.hasTexts && scrubber.isIn(Buffer.from(text));
  const skipped = new Set(rewritten);
  return {
    copies,
    remainsIn: restores.some(({ plan }) => holdsText(prettyJson(plan)))
      ? "a safety copy's plan"
      : local.names().find((name) => !skipped.has(name) && holdsText(local.read(name))),
    apply() {
      for (const [old, id] of replacements) if (id !== old) objects.write("blob", purgedBlob(old));
      if (copies > 0) replaceRestoreLog(repository, lock, restores);
      sweepCopies(repository, lock);
    },
  };
}
