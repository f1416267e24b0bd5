/** Versions of files that are worked out in memory, so that looking at them stores nothing. */
import type { ObjectStore } from "../objects/store";
import type { SnapshotEntry } from "../snapshot/view";

/** A file or link. Undefined where there is none. */
export type Version = SnapshotEntry | undefined;

export class Versions {
  private readonly made = new Map<string, Buffer>();

  constructor(private readonly objects: ObjectStore) {}

  contentOf(version: Version): Buffer {
    if (!version) return Buffer.alloc(0);
    return this.made.get(version.id) ?? this.objects.read(version.id, "blob");
  }

  withContent(like: SnapshotEntry, content: Buffer): SnapshotEntry {
    const id = this.objects.hash("blob", content);
    this.made.set(id, content);
    return { ...like, id };
  }
}
