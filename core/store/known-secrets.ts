/**
 * The project's real secrets: the values in its credential files, as they are now and in the copies that are kept. They
 * are read when they are needed, and stored nowhere else.
 */
import { statSync } from "node:fs";
import { listIfPresent, readIfReadable } from "../../git/base/disk";
import { onDisk } from "../../git/base/paths";
import { dirname } from "../../git/platform/paths";
import { Inventory } from "../../git/protect/inventory";
import type { Repository } from "../../git/repository/repository";
import { readSummary } from "../../git/snapshot/cache-file";
import { statCacheFile } from "../../git/snapshot/scan";
import { readMeta } from "../../git/snapshot/view";
import { unlessUserError } from "../base/errors";
import { isCredentialFile } from "../secrets/credential-files";
import { secretsInFile } from "../secrets/credential-values";
import { knownValues } from "../secrets/known-values";
import type { Finder } from "../secrets/mask";

/** A larger one is a bundle of certificates or the state of a whole cloud. */
const MAX_FILE_BYTES = 1 << 20;
/** Most of what these hold is no secret. */
const MIXED = /\.tfstate\b/;

/** Without protected files there is no inventory, and the last snapshot says what it left out. */
function leftOutOfSnapshot(repository: Repository): string[] {
  const meta = readSummary(statCacheFile(repository))?.snapshot.meta;
  return meta ? readMeta(repository.objects, meta).uncaptured.map(({ path }) => path) : [];
}

/** A new worktree has no `.env`, so an agent at work in one looks for it in the main worktree. */
function mainWorktreeFiles({ location }: Repository): { path: string; file: string | Buffer }[] {
  if (location.gitDir === location.commonDir) return [];
  const main = dirname(location.commonDir);
  const names = unlessUserError(() => listIfPresent(main)) ?? [];
  return names.filter(isCredentialFile).map((path) => ({ path, file: onDisk(main, path) }));
}

function readSecrets(repository: Repository): string[] {
  const { root, local } = repository;
  const heading = unlessUserError(() => Inventory.read(repository))?.heading;
  // The top folder is listed too, for tracked files, and for those that no scan has seen yet.
  const candidates = unlessUserError(() => [...listIfPresent(root), ...(heading ? [] : leftOutOfSnapshot(repository))]);
  const paths = new Set([...(candidates ?? []).filter(isCredentialFile), ...(heading?.credentials ?? [])]);
  const main = mainWorktreeFiles(repository);
  const onDiskNow = [...Array.from(paths, (path) => ({ path, file: onDisk(root, path) })), ...main].map(
    ({ path, file }) => {
      const size = unlessUserError(() => statSync(file, { throwIfNoEntry: false }))?.size ?? 0;
      return { path, content: size <= MAX_FILE_BYTES ? readIfReadable(file) : undefined };
    },
  );
  const earlier = (heading?.earlierCredentials ?? []).map(({ path, id }) => ({
    path,
    content: local.protectedObjects.find(id)?.content,
  }));
  const values = [...onDiskNow, ...earlier].flatMap(({ path, content }) =>
    content && content.length <= MAX_FILE_BYTES
      ? secretsInFile(new TextDecoder().decode(content), MIXED.test(path))
      : [],
  );
  // The project's own name is in every path.
  return values.filter((value) => !root.includes(value));
}

/** It reads the files when it is first used, so take a new one once they may have changed. */
export function knownSecrets(repository: Repository): Finder {
  let find: Finder | undefined;
  return (text, mask) => {
    find ??= knownValues(readSecrets(repository));
    return find(text, mask);
  };
}
