import { readCommit } from "../objects/commit";
import type { ObjectStore } from "../objects/store";
import { readTree } from "../objects/tree";

/** Checks that all which a commit leads to is there and sound. What several commits share is read once. */
export class ConnectivityCheck {
  private readonly sound = new Set<string>();

  constructor(private readonly objects: ObjectStore) {}

  /** The ids of the objects that are missing or damaged. */
  missingFrom(tip: string): string[] {
    const missing: string[] = [];
    const seen = new Set<string>();
    const queue = [tip];
    for (let id = queue.pop(); id; id = queue.pop()) {
      if (this.sound.has(id) || seen.has(id)) continue;
      seen.add(id);
      const type = this.objects.find(id)?.type;
      if (!type) missing.push(id);
      else if (type === "commit") {
        const { tree, parents } = readCommit(this.objects, id);
        for (const next of [tree, ...parents]) queue.push(next);
      } else if (type === "tree") {
        for (const entry of readTree(this.objects, id).values()) queue.push(entry.id);
      }
    }
    if (missing.length === 0) for (const id of seen) this.sound.add(id);
    return missing;
  }
}
