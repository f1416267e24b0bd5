import { closeSync, readFileSync } from "node:fs";
import { entriesIfPresent, lstatIfPresent, readIfPresent, removeIfPresent } from "../base/disk";
import type { Location } from "../base/location";
import { OBJECT_ID } from "../objects/object";
import { PackedRefs } from "./packed";
import { takeLock } from "./ref-lock";
import { parseReflog, type ReflogEntry } from "./reflog";
import { StagedFiles } from "./staged-files";
import { type ProjectHead, type RefChange, type RefStore, refMoved } from "./store";

/** Refs as loose files and `packed-refs`, written under git's `.lock` protocol. */
export class FileRefs implements RefStore {
  private readonly packed: PackedRefs;

  constructor(
    private readonly location: Location,
    private readonly share?: () => Disposable | undefined,
  ) {
    this.packed = new PackedRefs(location.commonDir);
  }

  read(name: string): string | undefined {
    // Loose first: `git pack-refs` writes the packed copy before it removes the loose one.
    const loose = readIfPresent(this.path(name))?.toString().trim();
    if (loose !== undefined) return OBJECT_ID.test(loose) ? loose : undefined;
    return this.packed.read(name);
  }

  list(prefix: string): Map<string, string | undefined> {
    const refs = new Map<string, string | undefined>();
    for (const { name, isFile } of this.loose(prefix))
      refs.set(name, (isFile && this.readListed(name)) || this.read(name));
    for (const [name, id] of this.packed.all()) if (name.startsWith(prefix) && !refs.has(name)) refs.set(name, id);
    return refs;
  }

  looseNames(prefix: string): string[] {
    return this.loose(prefix).map(({ name }) => name);
  }

  pack(prefix: string, isSound: (id: string) => boolean): void {
    using _shared = this.share?.();
    const packed = new Map<string, string>();
    this.packed.rewrite(() => {
      for (const name of this.looseNames(prefix)) {
        const id = this.read(name);
        if (id && isSound(id)) packed.set(name, id);
      }
      return packed;
    });
    for (const [name, id] of packed) {
      const lock = `${this.path(name)}.lock`;
      closeSync(takeLock(lock, true));
      if (this.read(name) === id) removeIfPresent(this.path(name));
      removeIfPresent(lock);
    }
  }

  mayHold(prefix: string): boolean {
    return lstatIfPresent(this.path(prefix)) !== undefined || this.packed.hasPrefix(prefix);
  }

  update(...changes: RefChange[]): void {
    using _shared = this.share?.();
    using staged = new StagedFiles();
    for (const change of changes) {
      if ("text" in change) staged.add(change.name, change.text);
      else {
        const path = this.path(change.name);
        staged.addOpened(takeLock(`${path}.lock`, true), `${path}.lock`, path, () => {
          if (this.read(change.name) !== change.expected) throw refMoved(change.name);
          return `${change.id}\n`;
        });
      }
    }
    staged.commit();
  }

  remove(names: readonly string[]): void {
    using _shared = this.share?.();
    if (names.some((name) => this.packed.read(name)))
      this.packed.rewrite(() => new Map(names.map((name) => [name, undefined])));
    else this.packed.finishCutShort();
    for (const name of names) removeIfPresent(this.path(name));
  }

  reflog(name: string, offset = 0): ReflogEntry[] {
    const { gitDir, commonDir } = this.location;
    const log = readIfPresent(`${name === "HEAD" ? gitDir : commonDir}/logs/${name}`);
    return log ? parseReflog(log.toString("utf8", offset)) : [];
  }

  head(): ProjectHead {
    const text = readIfPresent(`${this.location.gitDir}/HEAD`)?.toString().trim() ?? "";
    if (OBJECT_ID.test(text)) return { commit: text };
    const name = /^ref: (refs\/.*)/.exec(text)?.[1];
    return name ? { commit: this.read(name), branch: name.replace(/^refs\/heads\//, "") } : {};
  }

  private loose(prefix: string): { name: string; isFile: boolean }[] {
    return entriesIfPresent(this.path(prefix)).flatMap((entry) => {
      const name = prefix + entry.name;
      if (name.endsWith(".lock")) return [];
      return entry.isDirectory() ? this.loose(`${name}/`) : { name, isFile: entry.isFile() };
    });
  }

  /** Takes half the system calls of `read`, which matters with hundreds of sessions. Undefined means: ask `read`. */
  private readListed(name: string): string | undefined {
    try {
      const text = readFileSync(this.path(name), "utf8").trim();
      return OBJECT_ID.test(text) ? text : undefined;
    } catch {
      return undefined;
    }
  }

  private path(name: string): string {
    return `${this.location.commonDir}/${name}`;
  }
}
