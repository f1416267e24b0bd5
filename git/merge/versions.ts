/** Versions of files that are worked out in memory, so that looking at them stores nothing. */
import type { ObjectStore } from "../objects/store";
import type { SnapshotEntry } from "../snapshot/view";

/** A file or link. Undefined where there is none. */
export type Version = SnapshotEntry | undefined;

export class Versions {
  private readonly made = new Map<string, Buffer>();

  constructor(private readonly objects: ObjectStore) {}

  readonly read = (id: string): Buffer => this.made.get(id) ?? this.objects.read(id, "blob");

  readonly write = (_type: unknown, data: Buffer | string): string => {
    const content = Buffer.from(data);
    const id = this.objects.hash("blob", content);
    this.made.set(id, content);
    return id;
  };

  contentOf(version: Version): Buffer {
    return version ? this.read(version.id) : Buffer.alloc(0);
  }

  withContent(like: SnapshotEntry, content: Buffer): SnapshotEntry {
    return { ...like, id: this.write("blob", content) };
  }
}
