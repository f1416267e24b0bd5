/** Notes on where purged content remains, out of mendcode's reach. */
import { lstatIfPresent, readIfReadable } from "../../../git/base/disk";
import { onDisk } from "../../../git/base/paths";
import type { Deletion } from "../../../git/maintenance/deletion";
import { localIds, unfinishedPacks } from "../../../git/maintenance/inventory";
import type { Repository } from "../../../git/repository/repository";
import { CaptureRules } from "../../../git/snapshot/would-capture";
import { nameUpToFive } from "../../base/errors";
import { snapshotPolicy } from "../../config/load";
import type { Journal } from "../../store/journal";
import type { Workspace } from "../../store/workspace";
import type { CommitPurger } from "./commits";
import type { Scrubber } from "./scrubber";

const MAX_SEARCHED_BYTES = 256 << 20;

function note(names: readonly string[], sentence: (list: string) => string): string[] {
  return names.length > 0 ? [sentence(nameUpToFive([...new Set(names)]))] : [];
}

export function leftOutside(
  { repository, config }: Workspace,
  scrubber: Scrubber,
  files: readonly string[],
  sessions: readonly Journal[],
): string[] {
  const wouldBeRecorded = (path: string) => {
    const file = onDisk(repository.root, path);
    const stat = lstatIfPresent(file);
    if (!stat || !config.snapshot.enabled) return false;
    if (!new CaptureRules(repository, snapshotPolicy(config)).takes(path, "file")) return false;
    if (scrubber.coversPath(path) || scrubber.name(path) !== path) return true;
    return stat.isFile() && stat.size < MAX_SEARCHED_BYTES && scrubber.isIn(readIfReadable(file) ?? Buffer.alloc(0));
  };
  return [
    ...note(
      files.filter(wouldBeRecorded).map((path) => scrubber.name(path)),
      (list) =>
        `It is still on disk in ${list}, and the next turn would record it again. ` +
        "Remove it, or list the file under snapshot.exclude.",
    ),
    ...note(
      sessions.filter(({ state }) => state.running).map(({ id }) => id),
      (list) => `A turn is open in ${list}, and its conversation is recorded when it ends. Purge again then.`,
    ),
  ];
}

export function copiedAgain(protectedFiles: readonly string[]): string[] {
  return note(
    protectedFiles,
    (list) => `${list} will get a new protected copy, which never leaves this machine. protect.exclude prevents that.`,
  );
}

export function leftInGit(
  { objects, hasPrivateHistory }: Repository,
  scrubber: Scrubber,
  { removed, replaced }: CommitPurger,
  { needed, protectedIn }: Deletion,
): string[] {
  const empty = objects.hash("blob", Buffer.alloc(0));
  const blobs = [...removed].filter((id) => id !== empty);
  const local = localIds(objects);
  return [
    ...note(
      blobs.filter((id) => needed.has(id)).map((id) => scrubber.name(needed.get(id) ?? "") || id),
      (list) =>
        `The same content is still in git as ${list}: ` +
        "in your own commits (dropped ones too) or index, or under another name.",
    ),
    ...note(
      [...replaced].filter((id) => needed.has(id)),
      (list) => `Your own branches, tags or reflogs keep old commits of the sessions: ${list}.`,
    ),
    ...note(
      [...blobs, ...replaced].filter((id) => !local.has(id) && objects.has(id)),
      (list) =>
        hasPrivateHistory
          ? `The same content is still in git, in your own commits or index: ${list}.`
          : `The repository that this one borrows objects from still has ${list}.`,
    ),
    ...note(protectedIn, (list) => `Old objects remain where git was told to keep them: ${list}.`),
    ...note(unfinishedPacks(objects).others ?? [], (list) => `Unfinished packs could not be searched: ${list}.`),
  ];
}
