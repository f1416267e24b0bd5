/**
 * After `mv .env config.txt`, a turn seems to have made `config.txt`. But no snapshot held `.env`, so an undo that
 * removed the new file would leave its content nowhere in the worktree.
 */
import type { Repository } from "../../git/repository/repository";
import { WorktreeReader } from "../../git/restore/worktree-reader";
import { type Change, isContent, type KnownChanges } from "../../git/snapshot/compare";

/** File times lag the clock by up to a tick. */
const CLOCK_LAG_MS = 10;

/**
 * Tells which of the changes in `whole` may be such a move. `began` is the turn's start, and `wasWritten` says
 * whether a tool made the file by name.
 */
export function uncapturedMoveDetector(
  repository: Repository,
  whole: KnownChanges,
  began: number,
  wasWritten: (path: string) => boolean,
): (change: Change) => boolean {
  const reader = new WorktreeReader(repository);
  const known = new Set([repository.objects.hash("blob", Buffer.alloc(0)), ...whole.changes.map((it) => it.from?.id)]);
  const present = new Set(whole.changes.map(({ to }) => to?.id));
  const isOld = (time: number) => time > 0 && time < began - CLOCK_LAG_MS;
  /** Set if the file itself, whatever its name was, is older than the turn and has no other name. */
  const olderFile = (path: string) => {
    const stat = reader.statIfReadable(path);
    return stat?.nlink === 1 && isOld(stat.birthtimeMs) ? stat : undefined;
  };
  let hasRenamed: boolean | undefined;
  const mayBeRenamedAndEdited = () =>
    (hasRenamed ??= whole.changes.some(
      ({ path, from, to }) => isContent(from) && !present.has(from.id) && !(isContent(to) && olderFile(path)),
    ));

  return ({ path, from, to }) => {
    if (!isContent(to) || known.has(to.id)) return false;
    const hasVanished = whole.vanished.length > 0;
    if (isContent(from)) return hasVanished && isOld(olderFile(path)?.mtimeMs ?? 0);
    if (hasVanished && !wasWritten(path)) return true;
    // Nothing shows that a file has left an ignored folder, or has come from outside the tree, but its age.
    const older = olderFile(path);
    return older !== undefined && (isOld(older.mtimeMs) || !mayBeRenamedAndEdited());
  };
}
