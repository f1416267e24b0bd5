import { closeSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { inFolderOf, listIfPresent, lstatIfPresent, removeIfPresent } from "../base/disk";
import { findGit, runGit } from "../base/system-git";
import { openIsomorphicGit } from "../history/isomorphic";
import { loosePath } from "../objects/loose-writer";
import type { Pack } from "../objects/pack";
import type { ObjectStore } from "../objects/store";
import { platform } from "../platform/current";
import { lockJob } from "../repository/lock";
import type { Repository } from "../repository/repository";
import { isOurPack, localPacks, looseIds, OUR_PACKS } from "./inventory";
import { reachableFrom } from "./reachability";

/** isomorphic-git builds a pack in memory. */
const IN_MEMORY_BYTES = 32 << 20;

/** Lets one process pack at a time. Recording need not wait, since an object is copied before its old copy goes. */
export function lockPacks(repository: Repository): Disposable {
  return lockJob(repository, "pack");
}

/** `lines` are ids, each with an optional path that helps git find similar objects. Returns the new packs' paths. */
export function writePackWithGit(repository: Repository, lines: readonly string[], prefix: string): string[] {
  if (lines.length === 0) return [];
  const base = `${repository.objects.directory}/pack/${prefix}`;
  const args = ["-c", "core.fsync=pack,pack-metadata", "pack-objects", "--quiet", "--delta-base-offset", base];
  const hashes = runGit(repository, args, { input: `${lines.join("\n")}\n` }).match(/\w+/g) ?? [];
  return hashes.map((hash) => `${base}-${hash}`);
}

function writeDurably(path: string, data: Uint8Array): void {
  const temporary = path.replace(/[^/]*$/, `tmp_${OUR_PACKS}`);
  removeIfPresent(temporary);
  const fd = inFolderOf(temporary, () => openSync(temporary, "wx", 0o444));
  try {
    writeFileSync(fd, data);
    platform.sync(fd);
  } finally {
    closeSync(fd);
  }
  renameSync(temporary, path);
}

/** Without git there are no deltas, but thousands of files still become one. */
async function writePacksWithoutGit(objects: ObjectStore, ids: readonly string[]): Promise<void> {
  const batches: string[][] = [];
  let room = 0;
  for (const id of ids) {
    const size = objects.find(id)?.content.length ?? 0;
    if (size >= room) {
      batches.push([]);
      room = IN_MEMORY_BYTES;
    }
    batches.at(-1)?.push(id);
    room -= size;
  }
  for (const oids of batches) {
    const { git, at, files } = await openIsomorphicGit(objects);
    const { filename, packfile } = await git.packObjects({ ...at, oids });
    if (packfile) files.set("/new.pack", packfile);
    await git.indexPack({ ...at, dir: "/", filepath: "new.pack" });
    const index = files.get("/new.idx");
    if (!packfile || !(index instanceof Uint8Array)) throw new Error("isomorphic-git made no pack");
    const path = `${objects.directory}/pack/${filename.replace(/^pack(.*)\.pack$/, `${OUR_PACKS}$1`)}`;
    // The index last: it is what makes a pack visible.
    writeDurably(`${path}.pack`, packfile);
    writeDurably(`${path}.idx`, index);
  }
}

export function removePacks({ directory }: ObjectStore, packs: readonly Pack[]): void {
  if (packs.length === 0) return;
  // These only speed git up, and would go on naming packs that are gone.
  for (const name of listIfPresent(`${directory}/pack`)) {
    if (name.startsWith("multi-pack-index")) rmSync(`${directory}/pack/${name}`, { recursive: true });
  }
  removeIfPresent(`${directory}/info/packs`);
  for (const { path } of packs) {
    // The `.pack` goes first. If a crash left it without its `.idx`, no later run could find its content to delete it.
    for (const extension of ["pack", "idx", "rev", "bitmap", "mtimes"]) removeIfPresent(`${path}.${extension}`);
  }
}

/** A pack that its owner has asked git to keep, or that a partial clone fetched. */
export function isProtected({ config }: Repository, { path }: Pack): boolean {
  return (
    config.flag("extensions.preciousobjects") || ["keep", "promisor"].some((mark) => lstatIfPresent(`${path}.${mark}`))
  );
}

export interface PackOptions {
  /** Merge our earlier packs into the new one, once there are this many. */
  mergeFrom: number;
  /** Commits from which to learn the objects' paths, which help git find similar objects. */
  tips: Iterable<string>;
}

/**
 * Moves every loose object into a pack and returns how many. Nothing is dropped, reachable or not: git does not
 * store an object again that one of our packs holds, so the user's own commits may rely on any of them.
 */
export async function packLooseObjects(repository: Repository, { mergeFrom, tips }: PackOptions): Promise<number> {
  const { objects } = repository;
  const loose = looseIds(objects).filter((id) => objects.find(id));
  if (!findGit(repository.env) && objects.hashName === "sha1") await writePacksWithoutGit(objects, loose);
  else {
    const ours = localPacks(objects).filter((pack) => isOurPack(pack) && !isProtected(repository, pack));
    const merged = ours.length >= mergeFrom ? ours : [];
    const ids = new Set([...loose, ...merged.flatMap(({ index }) => [...index.ids()])]);
    const paths = pathHints(repository, tips);
    const named = [...paths].filter(([id]) => ids.has(id)).map(([id, path]) => `${id} ${path}`);
    const made = writePackWithGit(repository, [...named, ...[...ids].filter((id) => !paths.has(id))], OUR_PACKS);
    removePacks(
      objects,
      merged.filter(({ path }) => !made.includes(path)),
    );
  }
  const packs = localPacks(objects);
  const packed = loose.filter((id) => packs.some(({ index }) => index.find(Buffer.from(id, "hex")) !== undefined));
  for (const id of packed) removeIfPresent(loosePath(objects.directory, id));
  return packed.length;
}

function pathHints(repository: Repository, tips: Iterable<string>): Map<string, string> {
  try {
    return reachableFrom(repository, tips);
  } catch {
    // Damaged history can still be packed, only less tightly.
    return new Map();
  }
}
