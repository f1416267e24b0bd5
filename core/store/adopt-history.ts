import { cpSync, rmSync, unlinkSync } from "node:fs";
import { listIfPresent, lstatIfPresent, readIfPresent, replaceFile } from "../../git/base/disk";
import type { Location } from "../../git/base/location";
import { localIds } from "../../git/maintenance/inventory";
import { HANDED_OVER, privateRepositoryOf } from "../../git/repository/discovery";
import { RepositoryLock } from "../../git/repository/lock";
import { Repository } from "../../git/repository/repository";

/**
 * A folder that was recorded privately has become a repository, often by `git init` in the middle of a turn.
 * Its history moves in. Returns the repository that holds it now: one with another hash cannot take it.
 */
export function adoptPrivateHistory(repository: Repository, earlier: Location): Repository {
  const old = new Repository(earlier, repository.env);
  if (old.objects.hashName !== repository.objects.hashName || old.worktreeKey !== repository.worktreeKey) return old;
  using lock = new RepositoryLock(repository);
  // Another command may have done it meanwhile. One that crashed has left the private repository whole.
  if (!privateRepositoryOf(repository.root, repository.env)) return repository;
  using _oldLock = new RepositoryLock(old);
  for (const id of localIds(old.objects)) {
    const object = old.objects.find(id);
    if (object) repository.objects.write(object.type, object.content);
  }
  for (const [name, id] of old.refs.list("refs/mendcode/")) {
    if (id) repository.moveRef(lock, name, id, repository.refs.read(name));
  }
  for (const folder of ["secrets", "settings", "unsent"].filter((name) => lstatIfPresent(`${old.cacheDir}/${name}`))) {
    cpSync(`${old.cacheDir}/${folder}`, `${repository.cacheDir}/${folder}`, { recursive: true });
  }
  carryExcludes(old, repository);
  // Worktrees that were forked from the folder still need the private repository.
  if (listIfPresent(`${earlier.gitDir}/worktrees`).length > 0) replaceFile(`${earlier.gitDir}/${HANDED_OVER}`, "");
  else {
    unlinkSync(`${earlier.gitDir}/HEAD`);
    rmSync(earlier.gitDir, { recursive: true });
  }
  return repository;
}

/** `init` lists the agents' settings files in `info/exclude`, to keep them out of `git status`. */
function carryExcludes(old: Repository, repository: Repository): void {
  const fileOf = ({ location }: Repository) => `${location.commonDir}/info/exclude`;
  const ours = readIfPresent(fileOf(old));
  const theirs = readIfPresent(fileOf(repository)) ?? Buffer.alloc(0);
  if (!ours || theirs.includes(ours)) return;
  const separator = theirs.length === 0 || theirs.at(-1) === 10 ? "" : "\n";
  replaceFile(fileOf(repository), Buffer.concat([theirs, Buffer.from(separator), ours]));
}
