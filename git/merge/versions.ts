/** Versions of files that are worked out in memory, so that looking at them stores nothing. */
import { isBinary } from "../base/text";
import { LineSet } from "../diff/line-set";
import type { ObjectStore } from "../objects/store";
import type { Change } from "../snapshot/compare";
import { type SnapshotEntry, sameEntry } from "../snapshot/view";
import { mergeFiles } from "./files";
import { transplant } from "./transplant";

/** A file or link. Undefined where there is none. */
export type Version = SnapshotEntry | undefined;

type Step = Pick<Change, "from" | "to">;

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

  /** As `replayChange`. */
  merged(current: Version, { from, to }: Step): { version: Version } | undefined {
    if (sameEntry(current, from) || sameEntry(current, to)) return { version: to };
    if (!from || !current || !to) return undefined;
    const { entry, conflict } = mergeFiles(this, from, current, to);
    return conflict ? undefined : { version: entry };
  }

  /** Whether `current` has the change already, though other changes may touch it. */
  has(current: Version, step: Step): boolean {
    const merged = this.merged(current, step);
    if (merged) return sameEntry(merged.version, current);
    if (!step.to || !current) return false;
    const [before, after, now] = [this.linesOf(step.from), this.linesOf(step.to), this.linesOf(current)];
    const [added, removed] = [after.difference(before), before.difference(after)];
    return added.size + removed.size > 0 && added.difference(now).size + removed.intersection(now).size === 0;
  }

  linesOf(version: Version): LineSet {
    return LineSet.ofTelling(this.contentOf(version));
  }

  /** As `merged`, also where the change only touches other changes. See `transplant`. */
  changed(current: Version, step: Step, guide: Version): { version: Version } | undefined {
    const { from, to } = step;
    const merged = this.merged(current, step);
    if (merged || from?.type !== "file" || current?.type !== "file" || to?.type !== "file") return merged;
    const texts = [this.contentOf(from), this.contentOf(to), this.contentOf(current), this.contentOf(guide)] as const;
    const content = texts.some(isBinary) ? undefined : transplant(...texts);
    const mode = from.mode === to.mode ? current.mode : to.mode;
    return content && { version: this.withContent({ ...current, mode }, content) };
  }
}
