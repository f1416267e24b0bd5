/**
 * Takes paths or text out of all recorded history: write it again without them, move the refs, then delete
 * the old objects. Each session is whole at every moment, and running it again completes a run that crashed.
 */

import { rmSync } from "node:fs";
import { listIfPresent, readIfPresent, removeIfPresent } from "../../../git/base/disk";
import { finishDeletion, planDeletion, plannedDeletion, requireGitIdle } from "../../../git/maintenance/deletion";
import { localIds } from "../../../git/maintenance/inventory";
import { lockPacks } from "../../../git/maintenance/packing";
import { reachability, reachableFrom } from "../../../git/maintenance/reachability";
import { TreeReader } from "../../../git/objects/tree";
import type { Repository } from "../../../git/repository/repository";
import { asUserError, UserError } from "../../base/errors";
import { faultLog, strayFaultsFolder } from "../../base/faults";
import { preview } from "../../base/text";
import { removeIndex } from "../../index/upkeep";
import { titleOf } from "../../model/state";
import { isAbandoned } from "../../query/activity";
import { locked } from "../../record/lock";
import { JOURNALS, type Journal, SESSIONS } from "../../store/journal";
import { recapsFolder } from "../../store/recap-cache";
import { ourTips, requireSoundRefs } from "../../store/refs";
import { requireSession, sessionIds } from "../../store/sessions";
import type { Workspace } from "../../store/workspace";
import { forgetFileSizes, forgetScans } from "../gc";
import { planUnsentPurge } from "../purge-unsent";
import { leftInEarlierHistories, sweepStandby } from "../standby";
import { removeUnfinishedFiles } from "../unfinished";
import { CommitPurger } from "./commits";
import { rewriteJournal } from "./journals";
import { planLocalStorePurge } from "./local-store";
import { leftInGit, leftOutside } from "./remainders";
import { type PurgeTarget, Scrubber } from "./scrubber";

/** Anything shorter would match all over the history. */
const MIN_TEXT_LENGTH = 6;

export interface PurgeReport {
  sessions: { id: string; title: string }[];
  /** Recorded files that hold it. */
  files: string[];
  /** Turns whose conversation holds it, drafts and queued prompts. */
  conversations: number;
  copies: number;
  /** Objects that hold it although no ref leads to them. */
  looseEnds: number;
  /** Where it remains, out of mendcode's reach. */
  notes: string[];
}

/** Unreachable objects that hold it: snapshots that no turn kept, or what an earlier run left. */
function findLooseEnds(
  repository: Repository,
  scrubber: Scrubber,
  reachable: ReadonlyMap<string, string>,
): Set<string> {
  const { objects } = repository;
  const commits = new CommitPurger(objects, scrubber);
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
  return new Set(
    [...found, ...commits.removed, ...plannedDeletion(repository)].filter(
      (id) => !reachable.has(id) && objects.has(id),
    ),
  );
}

/** Text can also be part of the format itself, such as a key's name or a session's id. No rewriting removes that. */
function assertGone(repository: Repository, scrubber: Scrubber, tips: readonly string[]): void {
  repository.objects.flush();
  for (const [id, path] of scrubber.hasTexts ? reachableFrom(repository, tips) : []) {
    const object = repository.objects.find(id);
    if (object && scrubber.isIn(object.content)) throw partOfOurRecords(path || object.type);
  }
}

function partOfOurRecords(where: string): UserError {
  const message = `That text is part of mendcode's own records (${where}), so it cannot be purged. Nothing was changed.`;
  return new UserError("invalid_input", message, "Give the whole secret, which is longer and more particular.");
}

/** A session that cannot be read cannot be cleaned either, and passing over it would leave the secret unsaid. */
function inSession<T>(id: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const known = asUserError(error);
    if (known?.code !== "damaged") throw error;
    throw new UserError(
      "damaged",
      `Session ${id} is damaged, so nothing was purged. ${known.message}`,
      `Run \`mendcode doctor --fix\`. To give the session up, ` +
        `delete ${SESSIONS}${id} and ${JOURNALS}${id} with \`git update-ref -d\`.`,
    );
  }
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
  rmSync(recapsFolder(repository), { recursive: true, force: true });
  const copies = ["config", "settings"].flatMap((folder) =>
    listIfPresent(`${cacheDir}/${folder}`).map((name) => `${cacheDir}/${folder}/${name}`),
  );
  for (const file of [faultLog(cacheDir), faultLog(strayFaultsFolder(host.env)), ...copies]) {
    if (scrubber.isIn(readIfPresent(file) ?? Buffer.alloc(0))) removeIfPresent(file);
  }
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
  const scrubber = new Scrubber(target);
  using _packs = lockPacks(repository);
  return locked(workspace, (writer) => {
    removeUnfinishedFiles(writer);
    requireSoundRefs(repository);
    // The standby may hold what git has already pruned here, and no search below would find.
    sweepStandby(writer);
    const { needed, abandoned } = reachability(repository, new Map<string, string>());
    const looseEnds = findLooseEnds(repository, scrubber, needed);
    const commits = new CommitPurger(repository.objects, scrubber);
    const all = sessionIds(repository).map((id) => inSession(id, () => requireSession(repository, id)));
    const rewritten = new Map(
      all.map((journal) => [journal, inSession(journal.id, () => rewriteJournal(journal, scrubber, commits))]),
    );
    const journals = [...rewritten.values()].filter((journal): journal is Journal => journal !== undefined);
    const unsent = all.map(({ id }) => planUnsentPurge(writer, id, scrubber));
    const localStore = planLocalStorePurge(
      writer,
      scrubber,
      commits,
      unsent.flatMap(({ names }) => names),
    );
    if (localStore.remainsIn) throw partOfOurRecords(localStore.remainsIn);
    const tips = all.map((journal) => (rewritten.get(journal) ?? journal).tip);
    assertGone(
      repository,
      scrubber,
      tips.filter((tip) => tip !== undefined),
    );
    const files = [...commits.files].sort();
    const report: PurgeReport = {
      sessions: journals.map(({ id, state }) => ({ id, title: titleOf(state) })),
      files: files.map((path) => scrubber.name(path)),
      conversations: unsent.reduce((sum, { prompts }) => sum + prompts, commits.changedTurns.size),
      copies: localStore.copies,
      looseEnds: looseEnds.size,
      notes: [...leftOutside(repository, scrubber, files, all), ...leftInEarlierHistories(repository)],
    };
    if (isPreview) return report;

    for (const [journal, changed] of rewritten) if (changed) requireNoLiveTurn(journal);
    requireGitIdle(repository);
    const reachable = reachableFrom(repository, ourTips(repository));
    planDeletion(repository, [...reachable.keys(), ...abandoned.keys(), ...looseEnds]);
    clearCaches(workspace, scrubber);
    for (const journal of all) (rewritten.get(journal) ?? journal).commit(writer);
    for (const { apply } of unsent) apply();
    localStore.apply();
    // Readers take no lock, so one may have indexed the old history again meanwhile.
    removeIndex(repository);
    report.notes.push(...leftInGit(repository, scrubber, commits, finishDeletion(repository, writer.lock)));
    sweepStandby(writer);
    return report;
  });
}
