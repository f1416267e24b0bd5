/**
 * What belongs to this machine, outside git's refs and objects, so that no push or clone can carry it:
 *
 *   mendcode-local/state/FOLDER/KEY   small files, each replaced whole
 *   mendcode-local/copies/            the content of files, as a bare repository that others cannot enter
 *   mendcode-local/protected/         copies of ignored files, which only their owner can read
 */
import { listIfPresent, lstatIfPresent, makeFolders, readIfPresent, removeIfPresent } from "../base/disk";
import { ObjectStore } from "../objects/store";
import { platform } from "../platform/current";
import { StagedFiles } from "../refs/staged-files";
import { UNFINISHED } from "../refs/store";
import { initBareRepository } from "./bare";
import type { RepositoryLock } from "./lock";
import type { Repository } from "./repository";
import { isShared, keepNewFilesPrivate, shareNewFiles } from "./shared-permissions";

/** Each is open until it has been synced. */
const FILES_AT_ONCE = 64;

export class LocalStore {
  readonly directory: string;
  /** For `git --git-dir`. It has no refs: a file of state names what is kept, and git is told never to prune it. */
  readonly copiesDir: string;
  readonly objects: ObjectStore;
  /** In a shared repository, each user has one. */
  readonly protectedDir: string;
  readonly protectedObjects: ObjectStore;

  constructor(private readonly repository: Repository) {
    this.directory = `${repository.location.commonDir}/mendcode-local`;
    this.copiesDir = `${this.directory}/copies`;
    const share = () => shareNewFiles(repository.config);
    this.objects = new ObjectStore(`${this.copiesDir}/objects`, repository.projectObjects.hashName, share);
    this.protectedDir = `${this.directory}/protected${isShared(repository.config) ? `-${platform.userId()}` : ""}`;
    this.protectedObjects = new ObjectStore(`${this.protectedDir}/blobs`, this.objects.hashName, keepNewFilesPrivate);
  }

  /** `name` is `FOLDER/KEY`. */
  read(name: string): string | undefined {
    return this.repository.refs.waitingText(this.path(name)) ?? readIfPresent(this.path(name))?.toString();
  }

  keys(folder: string): string[] {
    this.repository.refs.flush();
    const path = this.path(folder);
    const files = lstatIfPresent(path) ? listIfPresent(path) : [];
    return files.filter((key) => !key.endsWith(UNFINISHED));
  }

  names(): string[] {
    return this.keys("").flatMap((folder) => this.keys(folder).map((key) => `${folder}/${key}`));
  }

  /** The write takes its place among the moves of refs, so it joins a batch and keeps its order after a crash. */
  write(lock: RepositoryLock, name: string, text: string): void {
    lock.assertHeld();
    if (this.read(name) !== text) this.repository.refs.update({ name: this.path(name), text });
  }

  remove(lock: RepositoryLock, names: readonly string[]): void {
    lock.assertHeld();
    this.repository.refs.flush();
    for (const name of names) removeIfPresent(this.path(name));
  }

  /** Removes the files that a crash left half written. */
  removeUnfinished(lock: RepositoryLock): void {
    for (const folder of this.keys("")) {
      const unfinished = listIfPresent(this.path(folder)).filter((key) => key.endsWith(UNFINISHED));
      this.remove(
        lock,
        unfinished.map((key) => `${folder}/${key}`),
      );
    }
    for (const folder of listIfPresent(this.protectedDir).map((name) => `${this.protectedDir}/${name}`))
      for (const name of listIfPresent(folder)) if (name.endsWith(UNFINISHED)) removeIfPresent(`${folder}/${name}`);
  }

  /** `objects`, with its folder made. */
  writableObjects(lock: RepositoryLock): ObjectStore {
    lock.assertHeld();
    if (lstatIfPresent(`${this.copiesDir}/HEAD`)) return this.objects;
    using shared = shareNewFiles(this.repository.config);
    makeFolders(this.directory);
    // Whoever `core.sharedRepository` lets write must be able to roll back a restore that another user's crash left.
    const isGroupWritable = shared !== undefined && (platform.umask() & 0o020) === 0;
    makeFolders(this.copiesDir, isGroupWritable ? 0o770 : 0o700);
    initBareRepository(this.copiesDir, this.objects.hashName, ["preciousObjects = true"]);
    return this.objects;
  }

  /** `protectedObjects`, with its folder made. */
  writableProtectedObjects(lock: RepositoryLock): ObjectStore {
    lock.assertHeld();
    if (lstatIfPresent(this.protectedObjects.directory)) return this.protectedObjects;
    using _shared = shareNewFiles(this.repository.config);
    makeFolders(this.directory);
    makeFolders(this.protectedObjects.directory, 0o700);
    return this.protectedObjects;
  }

  /** Replaces files in `protectedDir`, given by path, in order and after the copies that they name are on disk. */
  writeProtected(lock: RepositoryLock, files: readonly [path: string, text: string][]): void {
    this.writableProtectedObjects(lock).flush();
    using _private = keepNewFilesPrivate();
    for (let at = 0; at < files.length; at += FILES_AT_ONCE) {
      using staged = new StagedFiles();
      for (const [path, text] of files.slice(at, at + FILES_AT_ONCE)) staged.add(path, text);
      staged.commit();
    }
  }

  path(name: string): string {
    return `${this.directory}/state/${name}`;
  }
}
