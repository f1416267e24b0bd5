import { closeSync, openSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { entriesIfPresent, inFolderOf, lstatIfPresent, readIfPresent, removeIfPresent } from "../base/disk";
import { errno, GitError } from "../base/errors";
import type { Location } from "../base/location";
import { OBJECT_ID } from "../objects/object";
import { platform } from "../platform/current";
import { parseReflog, type ReflogEntry } from "./reflog";
import { type ProjectHead, type RefMove, type RefStore, refMoved } from "./store";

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

  update(...moves: RefMove[]): void {
    this.rewrite(
      moves.map(({ name, id, expected }) => [
        name,
        () => {
          if (this.read(name) !== expected) throw refMoved(name);
          return `${id}\n`;
        },
      ]),
    );
  }

  remove(names: readonly string[]): void {
    const doomed = new Set(names);
    const isDoomed = (line: string) => doomed.has(line.slice(line.indexOf(" ") + 1));
    if (this.packedText().split("\n").some(isDoomed)) {
      const kept = () =>
        this.packedText()
          .split("\n")
          .filter((line) => !isDoomed(line));
      this.rewrite([["packed-refs", () => kept().join("\n")]]);
    }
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

  /** All the locks are taken and synced together, which costs the disk one flush. */
  private rewrite(files: readonly [name: string, content: () => string][]): void {
    using _shared = this.share?.();
    const fds: number[] = [];
    const held: string[] = [];
    try {
      for (const [name, content] of files) {
        const fd = takeLock(`${this.path(name)}.lock`, name.startsWith("refs/"));
        fds.push(fd);
        held.push(this.path(name));
        writeFileSync(fd, content());
        if (files.length > 1) platform.startSync(fd);
      }
      platform.syncAll(fds);
      for (const path of [...held]) {
        renameSync(`${path}.lock`, path);
        held.shift();
      }
    } finally {
      for (const fd of fds) closeSync(fd);
      for (const path of held) removeIfPresent(`${path}.lock`);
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
