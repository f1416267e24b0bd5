import { readIfPresent, removeIfPresent, replaceFile } from "../../git/base/disk";
import { ConnectivityCheck } from "../../git/maintenance/connectivity";
import { localIds } from "../../git/maintenance/inventory";
import { loosePath } from "../../git/objects/loose-writer";
import type { Repository } from "../../git/repository/repository";
import { nameUpToFive, unlessDamaged, userErrorOrThrow } from "../base/errors";
import { fingerprint } from "../model/fingerprint";
import { fold, IllegalEvent } from "../model/update";
import { RunningTurns } from "../record/running-turns";
import { JOURNALS, Journal, SESSIONS } from "../store/journal";
import { isJournalCommit, readEvents } from "../store/journal-events";
import { sessionIds } from "../store/sessions";
import type { LockedWorkspace } from "../store/workspace";
import { checkLocalStore } from "./check-local-store";
import { checkProtected } from "./check-protected";
import type { Problem } from "./doctor";
import { forgetScans } from "./gc";
import { checkRewritten } from "./rewritten";

/** Whether the events, applied from the start, give the state and the seal that are stored beside the newest. */
function eventsAddUp({ repository, state }: Journal, tip: string): boolean {
  const stored = readEvents(repository.objects, tip);
  try {
    const folded = fold(stored.map(({ event }) => event))?.state;
    if (!folded || folded.tip !== state.tip) return false;
    const print = fingerprint(folded);
    return print === fingerprint(state) && print === (stored.at(-1)?.seal ?? print);
  } catch (error) {
    if (error instanceof IllegalEvent) return false;
    throw error;
  }
}

/** A journal's commits say whose they are, so its newest can be found again without its ref. */
function findJournalTip(repository: Repository, id: string): string | undefined {
  const { objects } = repository;
  const shown = repository.refs.read(SESSIONS + id);
  const found = [...localIds(objects)].flatMap((commit) => {
    if (objects.find(commit)?.type !== "commit") return [];
    const state = unlessDamaged(() =>
      isJournalCommit(objects, commit) ? new Journal(repository, id, commit).state : undefined,
    );
    return state?.id === id
      ? [{ commit, events: state.events, at: state.updatedAt, fits: Number(state.tip === shown) }]
      : [];
  });
  // The preview of a purge leaves a journal just as long, which the session's ref does not agree with.
  return found.sort((a, b) => b.events - a.events || b.fits - a.fits || b.at - a.at)[0]?.commit;
}

/** A lost object comes back if a file on disk still has that content. */
function recapture(workspace: LockedWorkspace, missing: readonly string[]): void {
  const { repository } = workspace;
  const { objects } = repository;
  const remains = missing.map((id) => ({ id, bytes: readIfPresent(loosePath(objects.directory, id)) }));
  try {
    for (const id of missing) removeIfPresent(loosePath(objects.directory, id));
    forgetScans(repository);
    new RunningTurns(workspace).snapshot();
    objects.flush();
  } finally {
    // A damaged object may be the user's too, and its bytes are all that is left to salvage it from.
    for (const { id, bytes } of remains) {
      if (bytes?.length && !objects.find(id)) replaceFile(loosePath(objects.directory, id), bytes, 0o444);
    }
  }
}

function* checkSession(repository: Repository, id: string, connectivity: ConnectivityCheck): Generator<Problem> {
  const journal = unlessDamaged(() => Journal.open(repository, id));
  if (!journal?.stored) {
    const fix = ({ lock }: LockedWorkspace) => {
      const tip = findJournalTip(repository, id);
      if (tip) repository.replaceRef(lock, JOURNALS + id, tip);
    };
    const hint = `If it cannot be found again, \`git log ${SESSIONS}${id}\` may still show the turns.`;
    yield { check: "refs", message: `The journal of session ${id} is missing or cannot be read.`, hint, fix };
    return;
  }
  const tip = journal.stored;
  const missing = connectivity.missingFrom(tip);
  const rewritten = missing.length === 0 && checkRewritten(journal, (object) => connectivity.hasReached(object));
  if (rewritten) {
    yield rewritten;
    return;
  }
  if (journal.isRefBehind()) {
    yield {
      check: "refs",
      message: `The ref of session ${id} does not match its journal.`,
      fix: (workspace) => journal.commit(workspace),
    };
  }
  if (missing.length > 0) {
    const hint = "Copy them from a backup or another clone. Turns that do not need them still work.";
    yield {
      check: "objects",
      message: `Session ${id} needs objects that are missing or damaged: ${nameUpToFive(missing)}.`,
      hint,
      fix: (workspace) => recapture(workspace, missing),
    };
    return;
  }
  if (!unlessDamaged(() => eventsAddUp(journal, tip))) {
    yield {
      check: "journal",
      message: `The events of session ${id} do not add up to its stored state.`,
      hint: "Something other than mendcode has changed its journal. Please report it if not.",
    };
  }
}

/** It only reads. Without the lock, it may report what a writer has half done. */
export function* checkHistory(repository: Repository): Generator<Problem> {
  const connectivity = new ConnectivityCheck(repository.objects);
  const shown = [...repository.refs.list(SESSIONS).keys()].map((name) => name.slice(SESSIONS.length));
  for (const id of new Set([...sessionIds(repository), ...shown])) {
    try {
      yield* checkSession(repository, id, connectivity);
    } catch (error) {
      const known = userErrorOrThrow(error);
      yield {
        check: known.code === "unsupported" ? "versions" : "journal",
        message: `Session ${id}: ${known.message}`,
        hint: known.hint,
      };
    }
  }
  yield* checkLocalStore(repository);
  yield* checkProtected(repository);
}
