import { errno, isAbsent } from "../base/errors";
import { onDisk } from "../base/paths";
import type { Repository } from "../repository/repository";
import { hashFile, readContent } from "./file-content";
import { isLink } from "./folder";
import type { SnapshotPolicy } from "./policy";
import { IndexSeed } from "./seed";
import { distrusted } from "./stamp";
import type { PendingFile, Walk } from "./walk";

/** Below this many files, reading them is cheaper than reading the index. */
const WORTH_SEEDING = 64;

/** Gives each changed file a blob id or a reason to skip it. Smallest first, so that a limit skips the largest. */
export function captureFiles(repository: Repository, policy: SnapshotPolicy, walk: Walk, started?: IndexSeed): void {
  const { objects, root } = repository;
  let seed = started;
  const fromIndex = () => (seed ??= new IndexSeed(repository, walk.rootScope.index()));
  const unread = walk.pending.filter(({ path, file }) => {
    if (walk.pending.length >= WORTH_SEEDING || file.stamp.size > policy.maxFileBytes)
      file.id = fromIndex().idOf(path, file.stamp);
    return !file.id;
  });
  let budget = policy.maxNewBytes;

  const read = ({ path, file }: PendingFile): Buffer | undefined => {
    const limit = Math.min(policy.maxFileBytes, budget);
    if (file.stamp.size <= limit) return readContent(onDisk(root, path), isLink(file.stamp.mode), limit);
    const mayBeHeld = !isLink(file.stamp.mode) && fromIndex().mayBeHeld(path, file.stamp);
    const id = mayBeHeld ? hashFile(onDisk(root, path), objects.hashName) : undefined;
    if (id && objects.has(id)) file.id = id;
    return undefined;
  };

  for (const pending of unread.sort((a, b) => a.file.stamp.size - b.file.stamp.size)) {
    const { file, folder, name } = pending;
    let content: Buffer | undefined;
    try {
      content = read(pending);
    } catch (error) {
      if (!errno(error)) throw error;
      file.skip = "unreadable";
      file.stamp = distrusted(file.stamp);
      if (isAbsent(error)) folder.files.delete(name);
      continue;
    }
    if (content) {
      file.id = objects.hash("blob", content);
      if (objects.has(file.id)) continue;
      objects.add(file.id, { type: "blob", content });
      budget -= content.length;
    } else if (!file.id) {
      file.skip = "too_large";
      // Look again when git's index changes: a tracked file's blob is already stored, so no limit applies to it.
      folder.usesIndex = true;
    }
  }
}
