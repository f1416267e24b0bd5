/**
 * Takes paths or text out of all recorded history: write it again without them, move the refs, then delete
 * the old objects. Each session is whole at every moment, and running it again completes a run that crashed.
 * Only the moving of refs and the last step of the deletion hold the repository's lock.
 */

import { listIfPresent, readIfPresent, removeIfPresent } from "../../../git/base/disk";
import { planDeletion, requireGitIdle } from "../../../git/maintenance/deletion";
import { lockPacks } from "../../../git/maintenance/packing";
import { platform } from "../../../git/platform/current";
import { UserError } from "../../base/errors";
import { faultLog, strayFaultsFolder } from "../../base/faults";
import { preview } from "../../base/text";
import { removeIndex } from "../../index/upkeep";
import { titleOf } from "../../model/state";
import { isAbandoned } from "../../query/activity";
import { locked } from "../../record/lock";
import { commitAll, type Journal } from "../../store/journal";
import { recapsFolder } from "../../store/recap-cache";
import type { LockedWorkspace, Workspace } from "../../store/workspace";
import { deletePlanned, forgetFileSizes, forgetScans } from "../gc";
import { refsOutsidePrivateHistory } from "../make-private";
import { planUnsentPurge } from "../purge-unsent";
import { leftInEarlierHistories, sweepStandby } from "../standby";
import { removeUnfinishedFiles } from "../unfinished";
import { planLocalStorePurge } from "./local-store";
import { type ProtectedPurge, ProtectedSearch } from "./protected";
import { copiedAgain, leftInGit, leftOutside } from "./remainders";
import { type PurgeTarget, Scrubber } from "./scrubber";
import { PurgeSearch, partOfOurRecords } from "./search";

/** Anything shorter would match all over the history. */
const MIN_TEXT_LENGTH = 6;

export interface PurgeReport {
  sessions: { id: string; title: string }[];
  /** Recorded files that hold it. */
  files: string[];
  /** Turns whose conversation holds it, drafts and queued prompts. */
  conversations: number;
  copies: number;
  /** The protected files of which a copy holds it. Absent if there is none. */
  protectedFiles?: string[];
  /** Objects that hold it although no ref leads to them. */
  looseEnds: number;
  /** Where it remains, out of mendcode's reach. */
  notes: string[];
}

/**
 * A turn that is still going would record the secret again when it ends, and the difference from its purged start would
 * count as the turn's own change. An abandoned turn does not hold up a purge.
 */
function requireNoLiveTurn(journal: Journal): void {
  if (!journal.state.running || isAbandoned(journal)) return;
  throw new UserError(
    "busy",
    `A turn of session ${journal.id} is running, and would record it again. Nothing was changed.`,
    "Purge once the turn has ended.",
  );
}

function clearCaches({ repository, host }: Workspace, scrubber: Scrubber): void {
  const { cacheDir } = repository;
  forgetScans(repository);
  forgetFileSizes(repository);
  removeIndex(repository);
  // All of them, since a recap may paraphrase what is purged.
  platform.removeTree(recapsFolder(repository));
  const copies = ["config", "settings", "questions"].flatMap((folder) =>
    listIfPresent(`${cacheDir}/${folder}`).map((name) => `${cacheDir}/${folder}/${name}`),
  );
  for (const file of [faultLog(cacheDir), faultLog(strayFaultsFolder(host.env)), ...copies]) {
    if (scrubber.isIn(readIfPresent(file) ?? Buffer.alloc(0))) removeIfPresent(file);
  }
}

/** What has to be done under the lock: the local state is purged, and the refs move to the new history. */
function planSwitch(
  writer: LockedWorkspace,
  scrubber: Scrubber,
  search: PurgeSearch,
  guarded: ProtectedPurge,
): { report: PurgeReport; apply(candidates: readonly string[]): void } {
  const { repository } = writer;
  const { sessions, commits } = search;
  const all = sessions.map(({ old }) => old);
  const purged = sessions.flatMap(({ purged }) => purged ?? []);
  const unsent = all.map(({ id }) => planUnsentPurge(writer, id, scrubber));
  const rewrittenState = unsent.flatMap(({ names }) => names);
  const localStore = planLocalStorePurge(writer, scrubber, commits, rewrittenState);
  if (localStore.remainsIn) throw partOfOurRecords(localStore.remainsIn);
  const files = [...commits.files].sort();
  const report: PurgeReport = {
    sessions: purged.map(({ id, state }) => ({ id, title: titleOf(state) })),
    files: files.map((path) => scrubber.name(path)),
    conversations: unsent.reduce((sum, { prompts }) => sum + prompts, commits.changedTurns.size),
    copies: localStore.copies,
    protectedFiles: guarded.files.length > 0 ? guarded.files : undefined,
    looseEnds: search.looseEnds.size,
    notes: [
      ...leftOutside(writer, scrubber, files, all),
      ...copiedAgain(guarded.current),
      ...leftInEarlierHistories(repository),
    ],
  };
  const apply = (candidates: readonly string[]) => {
    for (const { old, purged } of sessions) if (purged) requireNoLiveTurn(old);
    requireGitIdle(repository);
    if (!purged.every(({ tip }) => tip && repository.objects.has(tip)))
      throw new UserError("busy", "git has pruned the new history meanwhile. Nothing was changed.", "Run it again.");
    planDeletion(repository, [...candidates, ...search.lateCandidates()]);
    clearCaches(writer, scrubber);
    commitAll(
      writer,
      sessions.map(({ old, purged }) => purged ?? old),
    );
    for (const prompts of unsent) prompts.apply();
    localStore.apply();
    guarded.apply();
    // Readers take no lock, so one may have indexed the old history again meanwhile.
    removeIndex(repository);
  };
  return { report, apply };
}

export function purge(workspace: Workspace, target: PurgeTarget, isPreview: boolean): PurgeReport {
  const { repository } = workspace;
  if (target.texts.some((text) => preview(text, text.length).length < MIN_TEXT_LENGTH) || target.paths.includes("")) {
    throw new UserError(
      "invalid_input",
      `Name a path inside the worktree, or text of at least ${MIN_TEXT_LENGTH} characters.`,
      "To remove whole sessions, use `mendcode gc --older-than`.",
    );
  }
  if (refsOutsidePrivateHistory(repository).size > 0) {
    throw new UserError(
      "conflict",
      "The history is private, but some sessions are among your own refs, where they would not be purged.",
      "Run `mendcode init --private` to move them, and then purge.",
    );
  }
  const scrubber = new Scrubber(target);
  using _packs = lockPacks(repository);
  locked(workspace, removeUnfinishedFiles);
  // The standby may hold what git has already pruned here, and no search below would find.
  sweepStandby(workspace);
  const search = new PurgeSearch(repository, scrubber);
  const protectedSearch = new ProtectedSearch(repository, scrubber);
  const candidates = isPreview ? [] : search.candidates();
  const report = locked(workspace, (writer) => {
    search.catchUp();
    const { report, apply } = planSwitch(writer, scrubber, search, protectedSearch.plan(writer));
    if (!isPreview) apply(candidates);
    return report;
  });
  if (isPreview) return report;
  const deletion = deletePlanned(workspace, () => new Map<string, string>());
  report.notes.push(...leftInGit(repository, scrubber, search.commits, deletion));
  sweepStandby(workspace);
  return report;
}
