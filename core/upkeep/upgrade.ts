/**
 * `gc --upgrade` writes the commits of format 1 again as this format would have written them. The events stay the same
 * but for the commits that they name, so a session still syncs with a copy that has not been upgraded.
 */
import { OUR_PACKS } from "../../git/maintenance/inventory";
import { lockPacks } from "../../git/maintenance/packing";
import { writeCommit } from "../../git/objects/commit";
import { PackWriter } from "../../git/objects/pack-writer";
import type { ObjectStore } from "../../git/objects/store";
import { shareNewFiles } from "../../git/repository/shared-permissions";
import { userErrorOrThrow } from "../base/errors";
import type { CommitMapping } from "../model/event-commits";
import { mapCommits } from "../model/events";
import { locked } from "../record/lock";
import { CommitRewriter } from "../store/commit-rewriter";
import { JOURNALS, Journal } from "../store/journal";
import { lastEventIn } from "../store/journal-commit";
import { readEvents } from "../store/journal-events";
import { requireSession, sessionIds } from "../store/sessions";
import { asStepTree } from "../store/steps";
import type { Workspace } from "../store/workspace";

export interface Upgrade {
  upgraded: string[];
  /** The sessions that stay as they are. */
  notUpgraded: { id: string; reason: string }[];
}

/** The same commit always gives the same new one, so forks go on sharing theirs, even across a crash. */
function upgrading(objects: ObjectStore): CommitMapping {
  const { rewrite } = new CommitRewriter(objects, (id, old, parents) =>
    old.hasTrueDate || !Bun.deepEquals(parents, old.parents)
      ? writeCommit(objects, { ...old, parents, hasTrueDate: false })
      : id,
  );
  return { commit: rewrite, steps: (id) => asStepTree(objects, id) };
}

/** The journal itself, if it holds nothing of format 1. */
function upgradeJournal(old: Journal, mapping: CommitMapping): Journal {
  const { repository, id, stored = "" } = old;
  const entries = readEvents(repository.objects, stored);
  const events = entries.map(({ event }) => event);
  const mapped = events.map((event) => mapCommits(event, mapping));
  const commits = new Set(entries.map(({ commit }) => commit));
  const isFolded = commits.values().every((commit) => lastEventIn(repository.objects, commit) !== undefined);
  if (isFolded && Bun.deepEquals(mapped, events)) return old;
  const journal = new Journal(repository, id);
  for (const event of mapped) journal.append(event);
  journal.writeStaged();
  journal.stored = stored;
  return journal;
}

/** The new commits are written without the lock, and each session's refs are then moved under it. */
export function upgradeHistory(workspace: Workspace): Upgrade {
  const { repository } = workspace;
  const { objects, refs } = repository;
  using _packs = lockPacks(repository);
  using _shared = shareNewFiles(repository.config);
  using pack = new PackWriter(`${objects.directory}/pack`, objects.hashName, `${OUR_PACKS}_upgrade`);
  const mapping = upgrading(objects);
  const result: Upgrade = { upgraded: [], notUpgraded: [] };
  const journals = sessionIds(repository)
    .sort()
    .flatMap((id) => {
      using _diverted = objects.divertTo(pack);
      try {
        return upgradeJournal(requireSession(repository, id), mapping);
      } catch (error) {
        const { code, message, hint } = userErrorOrThrow(error);
        if (code !== "damaged" && code !== "unsupported") throw error;
        result.notUpgraded.push({ id, reason: `${message} ${hint}` });
        return [];
      }
    });
  pack.seal();
  pack.publish(OUR_PACKS);
  objects.rescan();
  // A crash may have left the session's ref behind a journal that is upgraded already.
  for (const journal of journals.filter((it) => it.tip !== it.stored || it.isRefBehind())) {
    const { id, stored } = journal;
    locked(workspace, (writer) => {
      if (refs.read(JOURNALS + id) === stored) {
        journal.commit(writer);
        result.upgraded.push(id);
      } else result.notUpgraded.push({ id, reason: "It changed meanwhile. Run the command again." });
    });
  }
  return result;
}
