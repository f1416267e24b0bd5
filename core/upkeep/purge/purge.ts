/**
 * Takes paths or text out of all recorded history: write it again without them, move the refs, then delete
 * the old objects. Each session is whole at every moment, and running it again completes a run that crashed.
 */
import { listIfPresent, lstatIfPresent, readIfPresent, removeIfPresent } from "../../../git/disk";
import { localIds, temporaryFiles } from "../../../git/maintenance/inventory";
import { dropObjects, lockPacks } from "../../../git/maintenance/packing";
import { reachableFrom, reachableObjects } from "../../../git/maintenance/reachability";
import { TreeReader } from "../../../git/objects/tree";
import { onDisk } from "../../../git/paths";
import type { Repository } from "../../../git/repository";
import { nameUpToFive, UserError } from "../../errors";
import { faultLog, strayFaultsFolder } from "../../faults";
import { requireSession, sessionIds } from "../../history/sessions";
import { titleOf } from "../../model/state";
import type { Journal } from "../../store/journal";
import { RESTORES } from "../../store/restore-log";
import { locked, type Workspace } from "../../workspace";
import { forgetScans } from "../gc";
import { ourTips, replaceRef } from "../refs";
import { CommitRewriter } from "./commits";
import { rewriteJournal, rewriteRestores } from "./journals";
import { type PurgeTarget, Scrubber } from "./scrubber";

/** Anything shorter would match all over the history. */
const MIN_TEXT_LENGTH = 6;

export interface PurgeReport {
  sessions: { id: string; title: string }[];
  /** Recorded files that hold it. */
  files: string[];
  /** Turns whose conversation holds it. */
  conversations: number;
  copies: number;
  /** Objects that hold it although no ref leads to them. */
  looseEnds: number;
  /** Where it remains, out of mendcode's reach. */
  notes: string[];
}

/** Unreachable objects that hold the text, or a purged path's content: snapshots that no turn kept, or an earlier run's. */
function findLooseEnds(
  repository: Repository,
  scrubber: Scrubber,
  reachable: ReadonlyMap<string, string>,
): Set<string> {
  const { objects } = repository;
  const commits = new CommitRewriter(objects, scrubber);
  const found = new Set<string>();
  for (const id of localIds(objects)) {
    const object = reachable.has(id) ? undefined : objects.find(id);
    if (object && scrubber.isIn(object.content)) found.add(id);
    for (const path of object?.type === "tree" ? scrubber.paths : []) {
      try {
        const entry = new TreeReader(objects).find(id, path);
        if (entry) commits.remove(entry, path);
      } catch {
        // Parts of an unreachable tree may be gone already.
      }
    }
  }
  return new Set([...found, ...commits.removed].filter((id) => !reachable.has(id) && objects.has(id)));
}

/** Text can also be part of the format itself, such as a key's name or a session's id. No rewriting removes that. */
function assertGone(repository: Repository, scrubber: Scrubber, tips: readonly string[]): void {
  repository.objects.flush();
  for (const [id, path] of scrubber.hasTexts ? reachableFrom(repository, tips) : []) {
    const object = repository.objects.find(id);
    if (!object || !scrubber.isIn(object.content)) continue;
    const message = `That text is part of mendcode's own records (${path || object.type}), so it cannot be purged. Nothing was changed.`;
    throw new UserError("invalid_input", message, "Give the whole secret, which is longer and more particular.");
  }
}

function remainders({ repository }: Workspace, scrubber: Scrubber, files: readonly string[]): string[] {
  const isThere = (path: string) => {
    const file = onDisk(repository.root, path);
    const stat = lstatIfPresent(file);
    return (
      stat &&
      (scrubber.coversPath(path) ||
        (stat.isFile() && stat.size < 2 ** 30 && scrubber.isIn(readIfPresent(file) ?? Buffer.alloc(0))))
    );
  };
  const onDiskStill = files.filter(isThere);
  if (onDiskStill.length === 0) return [];
  return [
    `It is still on disk in ${nameUpToFive(onDiskStill)}, and the next turn would record it again. Remove it, or list the file under snapshot.exclude.`,
  ];
}

function clearCaches({ repository, host }: Workspace, scrubber: Scrubber): void {
  const { cacheDir } = repository;
  forgetScans(repository);
  temporaryFiles(repository.objects).forEach(removeIfPresent);
  const copies = ["config", "settings"].flatMap((folder) =>
    listIfPresent(`${cacheDir}/${folder}`).map((name) => `${cacheDir}/${folder}/${name}`),
  );
  for (const file of [faultLog(cacheDir), faultLog(strayFaultsFolder(host.env)), ...copies]) {
    if (scrubber.isIn(readIfPresent(file) ?? Buffer.alloc(0))) removeIfPresent(file);
  }
}

export function purge(workspace: Workspace, target: PurgeTarget, isPreview: boolean): PurgeReport {
  const { repository } = workspace;
  if (target.texts.some((text) => text.trim().length < MIN_TEXT_LENGTH) || target.paths.includes("")) {
    throw new UserError(
      "invalid_input",
      `Name a path inside the worktree, or text of at least ${MIN_TEXT_LENGTH} characters.`,
      "To remove whole sessions, use `mendcode gc --older-than`.",
    );
  }
  const scrubber = new Scrubber(target);
  using _packs = lockPacks(repository);
  return locked(workspace, () => {
    const looseEnds = findLooseEnds(repository, scrubber, reachableObjects(repository));
    const held = reachableFrom(repository, ourTips(repository));
    const commits = new CommitRewriter(repository.objects, scrubber);
    const all = sessionIds(repository).map((id) => requireSession(repository, id));
    const rewritten = new Map(all.map((journal) => [journal, rewriteJournal(journal, scrubber, commits)]));
    const journals = [...rewritten.values()].filter((journal): journal is Journal => journal !== undefined);
    const restores = rewriteRestores(repository, scrubber, commits);
    const tips = [
      ...all.map((journal) => (rewritten.get(journal) ?? journal).tip),
      restores.tip ?? repository.refs.read(RESTORES),
    ];
    assertGone(
      repository,
      scrubber,
      tips.filter((tip) => tip !== undefined),
    );
    const files = [...commits.files].sort();
    const report: PurgeReport = {
      sessions: journals.map(({ id, head }) => ({ id, title: titleOf(head) })),
      files,
      conversations: commits.changedTurns.size,
      copies: restores.changed,
      looseEnds: looseEnds.size,
      notes: remainders(workspace, scrubber, files),
    };
    if (isPreview) return report;

    clearCaches(workspace, scrubber);
    for (const journal of all) (rewritten.get(journal) ?? journal).commit();
    if (restores.tip) replaceRef(repository, RESTORES, restores.tip);
    const reachable = reachableObjects(repository);
    const kept = dropObjects(repository, new Set([...held.keys(), ...looseEnds].filter((id) => !reachable.has(id))));
    const empty = repository.objects.hash("blob", Buffer.alloc(0));
    const elsewhere = [...commits.removed].flatMap((id) =>
      id !== empty && reachable.has(id) ? [scrubber.name(reachable.get(id) ?? "") || id] : [],
    );
    if (elsewhere.length > 0) {
      report.notes.push(
        `The same content is still in git as ${nameUpToFive([...new Set(elsewhere)])}: in your own commits or index, or under another name.`,
      );
    }
    if (kept.length > 0) report.notes.push(`Old objects remain in protected packs: ${nameUpToFive(kept)}.`);
    return report;
  });
}
