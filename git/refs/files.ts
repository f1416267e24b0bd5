import { closeSync, fsyncSync, openSync, renameSync, writeFileSync } from "node:fs";
import type { Location } from "../discovery";
import { inFolderOf, listIfPresent, lstatIfPresent, readIfPresent, removeIfPresent } from "../disk";
import { errno, GitError } from "../errors";
import { OBJECT_ID } from "../objects/object";
import { type ProjectHead, type RefStore, refMoved } from "./store";

/**
 * Our writers exclude each other by the repository's lock, and git holds a ref's lock for milliseconds.
 * So a lock on one of our refs that is this old was left by a crash.
 */
export const STALE_LOCK_MS = 2000;

/** Refs as loose files and `packed-refs`, written under git's `.lock` protocol. */
export class FileRefs implements RefStore {
  private packed: { stamp: string; text: string } | undefined;

  constructor(
    private readonly location: Location,
    private readonly share?: () => Disposable | undefined,
  ) {}

  read(name: string): string | undefined {
    // Loose first: `git pack-refs` writes the packed copy before it removes the loose one.
    const loose = readIfPresent(this.path(name))?.toString().trim();
    if (loose !== undefined) return OBJECT_ID.test(loose) ? loose : undefined;
    const packed = this.packedText();
    const end = packed.indexOf(` ${name}\n`);
    return end < 0 ? undefined : packed.slice(packed.lastIndexOf("\n", end) + 1, end);
  }

  list(prefix: string): Map<string, string | undefined> {
    const refs = new Map<string, string | undefined>();
    const visit = (folder: string) => {
      for (const name of listIfPresent(this.path(folder))) {
        if (name.endsWith(".lock")) continue;
        if (lstatIfPresent(this.path(folder + name))?.isDirectory()) visit(`${folder}${name}/`);
        else refs.set(folder + name, this.read(folder + name));
      }
    };
    visit(prefix);
    for (const line of this.packedText().split("\n")) {
      const [id, name] = line.split(" ");
      if (name?.startsWith(prefix) && !refs.has(name)) refs.set(name, id);
    }
    return refs;
  }

  update(name: string, id: string, expected: string | undefined): void {
    this.rewrite(name, () => {
      if (this.read(name) !== expected) throw refMoved(name);
      return `${id}\n`;
    });
  }

  remove(names: readonly string[]): void {
    const doomed = new Set(names);
    const isDoomed = (line: string) => doomed.has(line.slice(line.indexOf(" ") + 1));
    if (this.packedText().split("\n").some(isDoomed)) {
      this.rewrite("packed-refs", () =>
        this.packedText()
          .split("\n")
          .filter((line) => !isDoomed(line))
          .join("\n"),
      );
    }
    for (const name of names) removeIfPresent(this.path(name));
  }

  head(): ProjectHead {
    const text = readIfPresent(`${this.location.gitDir}/HEAD`)?.toString().trim() ?? "";
    if (OBJECT_ID.test(text)) return { commit: text };
    const name = /^ref: (refs\/.*)/.exec(text)?.[1];
    return name ? { commit: this.read(name), branch: name.replace(/^refs\/heads\//, "") } : {};
  }

  private path(name: string): string {
    return `${this.location.commonDir}/${name}`;
  }

  private packedText(): string {
    const stat = lstatIfPresent(this.path("packed-refs"));
    const stamp = `${stat?.ino} ${stat?.size} ${stat?.ctimeMs}`;
    if (this.packed?.stamp !== stamp) {
      this.packed = { stamp, text: readIfPresent(this.path("packed-refs"))?.toString() ?? "" };
    }
    return this.packed.text;
  }

  private rewrite(name: string, content: () => string): void {
    using _shared = this.share?.();
    const lock = `${this.path(name)}.lock`;
    const fd = takeLock(lock, name.startsWith("refs/"));
    try {
      writeFileSync(fd, content());
      fsyncSync(fd);
      renameSync(lock, this.path(name));
    } catch (error) {
      removeIfPresent(lock);
      throw error;
    } finally {
      closeSync(fd);
    }
  }
}

function takeLock(lock: string, mayBreak: boolean): number {
  const started = Date.now();
  for (;;) {
    try {
      return inFolderOf(lock, () => openSync(lock, "wx"));
    } catch (error) {
      if (errno(error) !== "EEXIST") throw error;
    }
    const since = Math.min(started, lstatIfPresent(lock)?.mtimeMs ?? started);
    if (Date.now() - since < STALE_LOCK_MS) Bun.sleepSync(5);
    else if (mayBreak) removeIfPresent(lock);
    else throw new GitError("busy", `${lock} exists.`, "Wait for git to finish, or remove the file if git crashed.");
  }
}
