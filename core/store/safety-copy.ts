import { collectIfLarge } from "../../git/objects/memory";
import { PackWriter } from "../../git/objects/pack-writer";
import type { ObjectStore } from "../../git/objects/store";
import type { Repository } from "../../git/repository/repository";
import { shareNewFiles } from "../../git/repository/shared-permissions";
import { WorktreeReader } from "../../git/restore/worktree-reader";
import { type Change, isContent } from "../../git/snapshot/compare";
import { logTip, type RestorePlan, setLogTip, writePlanCommit } from "./restore-log";
import type { LockedWorkspace } from "./workspace";

/** From this many paths on, one pack is quicker to write than a file for each object. */
const PACK_FROM = 50;

/** Reading back all that will be written also proves, before any file changes, that it can be read. */
function copyContent(repository: Repository, copies: ObjectStore, writes: readonly Change[]): void {
  const reader = new WorktreeReader(repository);
  const copy = (id: string, content: Buffer) => {
    if (!copies.has(id)) copies.write("blob", content);
    else if (!copies.find(id)) copies.add(id, { type: "blob", content });
    collectIfLarge(content.length);
  };
  for (const { path, from, to } of writes) {
    if (isContent(from)) copy(from.id, reader.content(path, from));
    if (isContent(to)) copy(to.id, repository.objects.read(to.id, "blob"));
  }
}

function asOnePack<T>({ config }: Repository, copies: ObjectStore, write: () => T): T {
  using _shared = shareNewFiles(config);
  using pack = new PackWriter(`${copies.directory}/pack`, copies.hashName, "copy");
  using _diverted = copies.divertTo(pack);
  const result = write();
  pack.seal();
  pack.publish("pack");
  copies.rescan();
  return result;
}

/** Stores a plan with all the content that it overwrites and writes, and leaves it open. Returns the plan's commit. */
export function saveSafetyCopy({ repository, lock }: LockedWorkspace, plan: RestorePlan): string {
  const copies = repository.local.writableObjects(lock);
  const { guarded = [], captured = [] } = Object.groupBy(plan.writes, ({ isProtected }) =>
    isProtected ? "guarded" : "captured",
  );
  if (guarded.length > 0) {
    const protectedCopies = repository.local.writableProtectedObjects(lock);
    copyContent(repository, protectedCopies, guarded);
    protectedCopies.flush();
  }
  const previous = logTip(repository)?.commit;
  const write = () => {
    copyContent(repository, copies, captured);
    return writePlanCommit(copies, previous && copies.find(previous) && previous, plan);
  };
  const commit = captured.length < PACK_FROM ? write() : asOnePack(repository, copies, write);
  setLogTip(repository, lock, commit);
  return commit;
}
