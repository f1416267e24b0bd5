import { childPath } from "../base/paths";
import { FOLDER, type TreeEntry, type TreeReader } from "./tree";

/** The paths of the files that differ between two trees, lazily. An absent tree is empty. */
export function* compareTrees(
  trees: TreeReader,
  from: string | undefined,
  to: string | undefined,
  folder = "",
): Generator<string> {
  if (from === to) return;
  const older = from === undefined ? undefined : trees.list(from);
  const newer = to === undefined ? undefined : trees.list(to);
  const subtree = (entry: TreeEntry | undefined) => (entry?.mode === FOLDER ? entry.id : undefined);
  for (const name of new Set([...(older?.keys() ?? []), ...(newer?.keys() ?? [])])) {
    const a = older?.get(name);
    const b = newer?.get(name);
    if (a?.id === b?.id && a?.mode === b?.mode) continue;
    const path = childPath(folder, name);
    if ([a, b].some((entry) => entry && entry.mode !== FOLDER)) yield path;
    yield* compareTrees(trees, subtree(a), subtree(b), path);
  }
}
