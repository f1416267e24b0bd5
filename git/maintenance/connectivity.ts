import { readCommit } from "../objects/commit";
import type { ObjectType } from "../objects/object";
import type { ObjectStore } from "../objects/store";
import { FOLDER, readTree } from "../objects/tree";

/** Checks that every object that a commit or tree leads to is present and undamaged. Shared objects are read once. */
export class ConnectivityCheck {
  private readonly sound = new Set<string>();

  constructor(private readonly objects: ObjectStore) {}

  /** Whether a commit from which nothing was missing leads to this object. */
  hasReached(id: string): boolean {
    return this.sound.has(id);
  }

  /** The ids of the objects that are missing or damaged. */
  missingFrom(tip: string): string[] {
    const { objects } = this;
    const missing: string[] = [];
    const seen = new Set<string>();
    const queue: [id: string, type: ObjectType][] = [];
    const visit = (id: string, type: ObjectType) => {
      if (this.sound.has(id) || seen.has(id)) return;
      seen.add(id);
      queue.push([id, type]);
    };
    visit(tip, objects.find(tip)?.type === "tree" ? "tree" : "commit");
    for (let next = queue.pop(); next; next = queue.pop()) {
      const [id, type] = next;
      try {
        if (type === "commit") {
          const { tree, parents } = readCommit(objects, id);
          for (const parent of parents) visit(parent, "commit");
          visit(tree, "tree");
        } else if (type === "tree") {
          for (const entry of readTree(objects, id).values()) visit(entry.id, entry.mode === FOLDER ? "tree" : "blob");
        } else objects.read(id, type);
      } catch (error) {
        // The object matches its id but is malformed. Fetching it again would not help, so it is not listed as missing.
        if (objects.find(id)) throw error;
        missing.push(id);
      }
    }
    if (missing.length === 0) for (const id of seen) this.sound.add(id);
    return missing;
  }
}
