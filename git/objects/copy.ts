import { readCommit } from "./commit";
import type { ObjectType } from "./object";
import type { ObjectStore } from "./store";
import { FOLDER, readTree } from "./tree";

interface Visit {
  id: string;
  type: ObjectType;
  areChildrenCopied?: boolean;
}

function childrenOf(objects: ObjectStore, { id, type }: Visit): Visit[] {
  if (type === "tree") {
    return Array.from(readTree(objects, id).values(), (entry) => ({
      id: entry.id,
      type: entry.mode === FOLDER ? "tree" : "blob",
    }));
  }
  if (type !== "commit") return [];
  const { tree, parents } = readCommit(objects, id);
  return [{ id: tree, type: "tree" }, ...parents.map((parent): Visit => ({ id: parent, type: "commit" }))];
}

/**
 * Copies a commit with all that it reaches. An object is written after those that it names, so the walk can stop at
 * any object that is there already. A missing blob is passed over, as a partial clone may lack it.
 */
export function copyReachable(from: ObjectStore, to: ObjectStore, commit: string): void {
  const stack: Visit[] = [{ id: commit, type: "commit" }];
  for (let visit = stack.pop(); visit; visit = stack.pop()) {
    if (visit.areChildrenCopied) {
      const object = from.find(visit.id);
      if (object) to.add(visit.id, object);
    } else if (!to.holds(visit.id)) {
      stack.push({ ...visit, areChildrenCopied: true });
      for (const child of childrenOf(from, visit)) stack.push(child);
    }
  }
}

/** The ids of a commit and of all that it reaches. */
export function reachableIds(objects: ObjectStore, commit: string): Set<string> {
  const found = new Set<string>();
  const stack: Visit[] = [{ id: commit, type: "commit" }];
  for (let visit = stack.pop(); visit; visit = stack.pop()) {
    if (found.has(visit.id)) continue;
    found.add(visit.id);
    for (const child of childrenOf(objects, visit)) stack.push(child);
  }
  return found;
}
