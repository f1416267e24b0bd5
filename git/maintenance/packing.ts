import { listIfPresent, lstatIfPresent, removeIfPresent } from "../base/disk";
import { runGit } from "../base/system-git";
import { releaseMemory } from "../objects/memory";
import type { Pack } from "../objects/pack";
import { PackWriter } from "../objects/pack-writer";
import type { ObjectStore } from "../objects/store";
import { platform } from "../platform/current";
import { lockJob } from "../repository/lock";
import type { Repository } from "../repository/repository";
import { OUR_PACKS } from "./inventory";
import { Staging } from "./staging";

/** By default git takes as much memory as the objects suggest, once for each core. */
const GIT_SETTINGS = [
  "core.fsync=pack,pack-metadata",
  "core.bigFileThreshold=64m",
  "core.deltaBaseCacheLimit=32m",
  "core.packedGitLimit=32m",
  "core.packedGitWindowSize=4m",
  "pack.deltaCacheSize=16m",
  "pack.threads=1",
  "pack.windowMemory=32m",
].flatMap((setting) => ["-c", setting]);

/** Lets one process pack at a time. Recording need not wait, since an object is copied before its old copy goes. */
export function lockPacks(repository: Repository): Disposable {
  return lockJob(repository, "pack");
}

/** `lines` are ids, each with an optional path that helps git find similar objects. Returns the new packs' paths. */
export function writePackWithGit(repository: Repository, lines: readonly string[], prefix: string): string[] {
  if (lines.length === 0) return [];
  using staging = new Staging(repository, "pack");
  const args = [...GIT_SETTINGS, "pack-objects", "--quiet", "--delta-base-offset", `${staging.packFolder}/${prefix}`];
  const hashes =
    runGit(repository.history, args, { input: `${lines.join("\n")}\n`, env: staging.gitVariables }).match(/\w+/g) ?? [];
  staging.moveIn();
  return hashes.map((hash) => `${repository.objects.directory}/pack/${prefix}-${hash}`);
}

export function removePacks({ directory }: ObjectStore, packs: readonly Pack[]): void {
  if (packs.length === 0) return;
  // These only speed git up, and would go on naming packs that are gone.
  for (const name of listIfPresent(`${directory}/pack`)) {
    if (name.startsWith("multi-pack-index")) platform.removeTree(`${directory}/pack/${name}`);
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

/** Without git there are no deltas between small files, but thousands of files still become one. */
export function packWithoutGit(objects: ObjectStore, ids: ReadonlySet<string>): string[] {
  using writer = new PackWriter(`${objects.directory}/pack`, objects.hashName, OUR_PACKS);
  for (const id of ids) {
    const object = objects.find(id);
    if (object) writer.add(id, object);
    releaseMemory(objects);
  }
  writer.seal();
  const path = writer.publish(OUR_PACKS);
  return path ? [path] : [];
}
