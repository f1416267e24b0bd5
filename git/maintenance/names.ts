import { childPath } from "../base/paths";
import { readCommit } from "../objects/commit";
import { releaseMemory } from "../objects/memory";
import type { ObjectStore } from "../objects/store";
import { FOLDER, readTree } from "../objects/tree";

const COMMITS_PER_RELEASE = 1000;

/** Turns a path inside a commit into the name under which versions of one file belong together. */
export type FileNamer = (pathInCommit: string) => string;

/**
 * Names the objects among `ids` that `commits` lead to, those of the newest commit first. The walk enters no tree
 * outside `ids`, so it costs what is being packed, however long the history is.
 */
export function nameObjects(
  objects: ObjectStore,
  ids: ReadonlySet<string>,
  commits: readonly string[],
  nameOf: FileNamer,
): Map<string, string> {
  const names = new Map<string, string>();
  const visit = (id: string, path: string, isTree: boolean) => {
    if (!ids.has(id) || names.has(id)) return;
    names.set(id, nameOf(path));
    if (!isTree) return;
    for (const [name, entry] of unlessUnreadable(() => readTree(objects, id)) ?? [])
      visit(entry.id, childPath(path, name), entry.mode === FOLDER);
  };
  const roots = commits.flatMap((id) => {
    const commit = unlessUnreadable(() => readCommit(objects, id));
    return commit ? { id, tree: commit.tree, at: commit.at } : [];
  });
  roots.sort((a, b) => b.at - a.at);
  for (const { id } of roots) names.set(id, "");
  for (const [position, { tree }] of roots.entries()) {
    visit(tree, "", true);
    if (position % COMMITS_PER_RELEASE === COMMITS_PER_RELEASE - 1) releaseMemory(objects);
  }
  return names;
}

/** Damaged history can still be packed, only less tightly. */
function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
