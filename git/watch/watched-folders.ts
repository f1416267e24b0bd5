/**
 * Knows which folders may have changed since a mark. A folder is beyond suspicion only if it has been watched all the
 * while, has had no event, and holds no file with a second name, through which it could be written from elsewhere.
 * A watch follows an inode, so it stands for a path only while every folder above is watched too.
 */
import { accessSync, constants, lstatSync, readdirSync, type Stats } from "node:fs";
import { errno } from "../base/errors";
import { childPath, fromByteString, onDisk, parentPath } from "../base/paths";
import { platform } from "../platform/current";
import type { FolderEvent, FolderEvents } from "../platform/interface";
import type { Answer, Mark, Question } from "./mailbox";

/** With more than this to remember, it is cheaper to begin anew. */
const MAX_REMEMBERED = 200_000;
const MAX_TOUCHED = 2000;

export class WatchLimitReached extends Error {}

function unlessFailing<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!errno(error)) throw error;
    return undefined;
  }
}

export class WatchedFolders {
  private life = crypto.randomUUID();
  private tick = 0;
  private readonly folderOf = new Map<number, string>();
  private readonly watchOf = new Map<string, number>();
  private readonly watchedIn = new Map<string, Set<string>>();
  /** The tick of each folder's latest event, or of the start or end of its watch. */
  private readonly changedAt = new Map<string, number>();
  /** Folders that have yet to be looked through for hard links. */
  private readonly unsurveyed = new Set<string>();
  /** Folders that have yet to be looked through for writes that sent no event. */
  private readonly unverified = new Set<string>();
  /** A hash of the stat data that the last survey found. */
  private readonly surveyed = new Map<string, bigint>();
  /** The inodes that have a second name, in the folders that hold any. */
  private readonly linked = new Map<string, Set<number>>();
  private hasFoundLink = false;
  /** The files that events have named since the last answer, with their folders. One may have been linked to. */
  private readonly touched = new Map<string, string>();

  constructor(
    private readonly root: string,
    private readonly device: number,
    private readonly events: FolderEvents,
  ) {}

  get needsSurvey(): boolean {
    return this.unsurveyed.size + this.unverified.size > 0;
  }

  note({ watch, kind, name }: FolderEvent): void {
    if (kind === "overflow" || this.changedAt.size > MAX_REMEMBERED) this.forgetAll();
    const folder = this.folderOf.get(watch);
    if (folder === undefined) return;
    this.changedAt.set(folder, this.tick);
    if (kind === "gone" || kind === "moved") this.drop(folder);
    else if (kind === "subfolder") this.drop(childPath(folder, fromByteString(name)));
    else if (name && this.touched.size <= MAX_TOUCHED)
      this.touched.set(childPath(folder, fromByteString(name)), folder);
  }

  /** Every folder is then a suspect to every earlier mark. */
  forgetAll(): void {
    this.drop("");
    this.changedAt.clear();
    this.life = crypto.randomUUID();
  }

  /** Looks through a few folders. It is done in small parts, so that no question waits for it. */
  surveySome(): void {
    const deadline = performance.now() + 1;
    for (const folder of this.unsurveyed.size > 0 ? this.unsurveyed : this.unverified) {
      this.survey(folder);
      if (performance.now() > deadline) return;
    }
  }

  answer({ since, watch, survey }: Omit<Question, "nonce">): Omit<Answer, "nonce"> {
    if (this.mayHaveNewLink()) for (const folder of this.watchOf.keys()) this.unsurveyed.add(folder);
    if (survey === "finish") {
      for (const folder of this.unverified) this.changedAt.set(folder, this.tick);
      this.unverified.clear();
    }
    if (survey === "begin") for (const folder of this.watchOf.keys()) this.unverified.add(folder);
    for (const folder of watch.toSorted()) if (!this.watchOf.has(folder)) this.startWatching(folder);
    const suspects = since?.life === this.life ? this.suspectsSince(since) : undefined;
    const unwatched = (suspects ?? watch).filter((folder) => !this.watchOf.has(folder));
    return { now: { life: this.life, tick: ++this.tick }, suspects, unwatched };
  }

  private suspectsSince({ tick }: Mark): string[] {
    const suspects = new Set([...this.unsurveyed, ...this.linked.keys()]);
    for (const [folder, at] of this.changedAt) if (at >= tick) suspects.add(folder);
    return [...suspects];
  }

  /** A folder that cannot be watched is a suspect now. The scan then asks for it again, and so it stays one. */
  private startWatching(folder: string): void {
    this.changedAt.set(folder, this.tick);
    const siblings = folder ? this.watchedIn.get(parentPath(folder)) : undefined;
    if (folder && !siblings) return;
    const path = onDisk(this.root, folder);
    const stat = unlessFailing(() => lstatSync(path));
    if (!stat?.isDirectory() || (stat.dev !== this.device && !this.isOnReliableDisk(path))) return;
    const watch = this.events.watch(path) ?? this.watchAgain(path);
    // One folder may be mounted at two paths, and an event names only its watch.
    if (watch === undefined || this.folderOf.has(watch)) return;
    this.folderOf.set(watch, folder);
    this.watchOf.set(folder, watch);
    this.watchedIn.set(folder, new Set());
    siblings?.add(folder);
    this.unsurveyed.add(folder);
  }

  private isOnReliableDisk(path: string | Buffer): boolean {
    return unlessFailing(() => platform.folderEvents?.areReliableIn(path.toString())) === true;
  }

  /** A folder that is there and can be read fails only for want of watches. */
  private watchAgain(path: string | Buffer): number | undefined {
    const isReadable = () => unlessFailing(() => accessSync(path, constants.R_OK) ?? lstatSync(path).isDirectory());
    if (!isReadable()) return undefined;
    const watch = this.events.watch(path);
    if (watch === undefined && isReadable()) throw new WatchLimitReached();
    return watch;
  }

  /** Ends the watches of a folder and of all below it. */
  private drop(folder: string): void {
    const watch = this.watchOf.get(folder);
    if (watch === undefined) return;
    for (const subfolder of this.watchedIn.get(folder) ?? []) this.drop(subfolder);
    this.events.unwatch(watch);
    this.folderOf.delete(watch);
    this.watchedIn.get(parentPath(folder))?.delete(folder);
    for (const collection of [
      this.watchOf,
      this.watchedIn,
      this.unsurveyed,
      this.unverified,
      this.surveyed,
      this.linked,
    ])
      collection.delete(folder);
    this.changedAt.set(folder, this.tick);
  }

  private statOf(path: string): Stats[] {
    const stat = unlessFailing(() => lstatSync(onDisk(this.root, path)));
    return stat && !stat.isDirectory() ? [stat] : [];
  }

  private hasNewLink(folder: string, files: readonly Stats[]): boolean {
    return files.some(({ nlink, ino }) => nlink > 1 && !this.linked.get(folder)?.has(ino));
  }

  private survey(folder: string): void {
    const names = unlessFailing(() => readdirSync(onDisk(this.root, folder), "latin1"));
    const files = names?.flatMap((name) => this.statOf(childPath(folder, fromByteString(name)))) ?? [];
    this.hasFoundLink ||= this.hasNewLink(folder, files);
    const inodes = files.filter(({ nlink }) => nlink > 1).map(({ ino }) => ino);
    if (!names || inodes.length > 0) this.linked.set(folder, new Set(inodes));
    else this.linked.delete(folder);
    const hash = Bun.hash.wyhash(new Float64Array(files.flatMap(({ ino, size, ctimeMs }) => [ino, size, ctimeMs])));
    if (hash !== this.surveyed.get(folder)) this.changedAt.set(folder, this.tick);
    this.surveyed.set(folder, hash);
    this.unsurveyed.delete(folder);
    this.unverified.delete(folder);
  }

  /** A new hard link sends no event to the folder of the file's first name, which may be any. */
  private mayHaveNewLink(): boolean {
    const isInDoubt =
      this.hasFoundLink ||
      this.touched.size > MAX_TOUCHED ||
      this.touched.entries().some(([path, folder]) => this.hasNewLink(folder, this.statOf(path)));
    this.touched.clear();
    this.hasFoundLink = false;
    return isInDoubt;
  }
}
