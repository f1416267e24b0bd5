import { baseName } from "../base/paths";
import { byteLines } from "../base/text";
import type { ObjectStore } from "../objects/store";
import { type Change, isContent } from "../snapshot/compare";

/** As in git: half of the content has to be shared. */
const MIN_SIMILARITY = 0.5;
/** Beyond this many candidate pairs only exact renames are followed, as git does past its own limit. */
const MAX_PAIRS = 250_000;

/** How many bytes each distinct line takes up. */
type Profile = { bytes: Map<string, number>; size: number };

function profileOf(content: Buffer): Profile {
  const bytes = new Map<string, number>();
  for (const line of byteLines(content)) bytes.set(line, (bytes.get(line) ?? 0) + line.length);
  return { bytes, size: content.length };
}

function similarity(a: Profile, b: Profile): number {
  const larger = Math.max(a.size, b.size);
  if (Math.min(a.size, b.size) < larger * MIN_SIMILARITY) return 0;
  let shared = 0;
  for (const [line, bytes] of a.bytes) shared += Math.min(bytes, b.bytes.get(line) ?? 0);
  return shared / larger;
}

/**
 * Pairs removed files with added ones: old path to new path. Identical content first, then the most alike.
 * Only the removed paths for which `matters` holds are compared by likeness.
 */
export function findRenames(
  objects: ObjectStore,
  changes: readonly Change[],
  matters: (path: string) => boolean,
): Map<string, string> {
  const empty = objects.hash("blob", Buffer.alloc(0));
  const side = (present: "from" | "to", absent: "from" | "to") =>
    changes.flatMap((change) => {
      const entry = change[present];
      return entry?.type === "file" && entry.id !== empty && !isContent(change[absent])
        ? [{ path: change.path, id: entry.id }]
        : [];
    });
  const removed = side("from", "to");
  const added = side("to", "from");
  const renames = new Map<string, string>();
  const taken = new Set<string>();
  const pair = (from: string, to: string) => {
    if (renames.has(from) || taken.has(to)) return;
    renames.set(from, to);
    taken.add(to);
  };

  const byContent = Map.groupBy(added, ({ id }) => id);
  for (const sameName of [true, false]) {
    for (const { path, id } of removed) {
      const twin = byContent
        .get(id)
        ?.find((it) => !taken.has(it.path) && (!sameName || baseName(it.path) === baseName(path)));
      if (twin) pair(path, twin.path);
    }
  }

  const sources = removed.filter(({ path }) => !renames.has(path) && matters(path));
  const targets = added.filter(({ path }) => !taken.has(path));
  if (sources.length === 0 || sources.length * targets.length > MAX_PAIRS) return renames;
  const profiled = sources.map(({ path, id }) => ({ path, profile: profileOf(objects.read(id, "blob")) }));
  const scored = targets.flatMap(({ path: to, id }) => {
    const profile = profileOf(objects.read(id, "blob"));
    return profiled
      .map(({ path: from, profile: old }) => ({ from, to, score: similarity(old, profile) }))
      .filter(({ score }) => score >= MIN_SIMILARITY);
  });
  for (const { from, to } of scored.sort((a, b) => b.score - a.score)) pair(from, to);
  return renames;
}
