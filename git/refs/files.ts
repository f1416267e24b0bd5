import { closeSync, openSync, readFileSync } from "node:fs";
import { entriesIfPresent, inFolderOf, lstatIfPresent, readIfPresent, removeIfPresent } from "../base/disk";
import { errno, GitError } from "../base/errors";
import type { Location } from "../base/location";
import { OBJECT_ID } from "../objects/object";
import { parseReflog, type ReflogEntry } from "./reflog";
import { StagedFiles } from "./staged-files";
import { type ProjectHead, type RefChange, type RefStore, refMoved } from "./store";

/**
 * Our writers exclude each other by the repository's lock, and git holds a ref's lock for milliseconds.
 * So a lock on one of our refs that is this old was left by a crash.
 */
export const STALE_LOCK_MS = 2000;

/** Is there while we hold `packed-refs.lock`. It tells a lock that our crash left from git's, which we never break. */
const PACKED_MARK = "mendcode-packing-refs";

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
      for (const entry of entriesIfPresent(this.path(folder))) {
        const name = folder + entry.name;
        if (name.endsWith(".lock")) continue;
        if (entry.isDirectory()) visit(`${name}/`);
        else refs.set(name, (entry.isFile() && this.readListed(name)) || this.read(name));
      }
    };
    visit(prefix);
    for (const line of this.packedText().split("\n")) {
      const [id, name] = line.split(" ");
      if (name?.startsWith(prefix) && !refs.has(name)) refs.set(name, id);
    }
    return refs;
  }

  mayHold(prefix: string): boolean {
    return lstatIfPresent(this.path(prefix)) !== undefined || this.packedText().includes(` ${prefix}`);
  }

  update(...changes: RefChange[]): void {
    using _shared = this.share?.();
    using staged = new StagedFiles();
    for (const change of changes) {
      const path = this.path(change.name);
      if ("text" in change) staged.add(path, change.text);
      else {
        staged.addOpened(takeLock(`${path}.lock`, true), `${path}.lock`, path, () => {
          if (this.read(change.name) !== change.expected) throw refMoved(change.name);
          return `${change.id}\n`;
        });
      }
    }
    staged.commit();
  }

  remove(names: readonly string[]): void {
    const doomed = new Set(names);
    const isDoomed = (line: string) => doomed.has(line.slice(line.indexOf(" ") + 1));
    if (this.packedText().split("\n").some(isDoomed)) this.removePacked(isDoomed);
    for (const name of names) removeIfPresent(this.path(name));
    removeIfPresent(this.path(PACKED_MARK));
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

  private packedText(): string {
    const stat = lstatIfPresent(this.path("packed-refs"));
    const stamp = `${stat?.ino} ${stat?.size} ${stat?.ctimeMs}`;
    if (this.packed?.stamp !== stamp) {
      this.packed = { stamp, text: readIfPresent(this.path("packed-refs"))?.toString() ?? "" };
    }
    return this.packed.text;
  }

  private removePacked(isDoomed: (line: string) => boolean): void {
    using _shared = this.share?.();
    const path = this.path("packed-refs");
    const mark = this.path(PACKED_MARK);
    const wasCutShort = lstatIfPresent(mark) !== undefined;
    if (!wasCutShort) closeSync(openSync(mark, "w"));
    try {
      using staged = new StagedFiles();
      staged.addOpened(takeLock(`${path}.lock`, wasCutShort), `${path}.lock`, path, () =>
        this.packedText()
          .split("\n")
          .filter((line) => !isDoomed(line))
          .join("\n"),
      );
      staged.commit();
    } finally {
      removeIfPresent(mark);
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
