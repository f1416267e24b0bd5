/** Finds a journal in a repository, and replays it. Nothing here writes, or trusts the state stored beside an event. */

import { findGit } from "../../git/base/system-git";
import { resolveCommit } from "../../git/history/revision";
import { ConnectivityCheck } from "../../git/maintenance/connectivity";
import { releaseMemory } from "../../git/objects/memory";
import type { ObjectStore } from "../../git/objects/store";
import type { Repository } from "../../git/repository/repository";
import { asUserError, nameUpToFive, UserError } from "../base/errors";
import { JOURNALS } from "../store/journal";
import { isJournalCommit } from "../store/journal-events";
import { currentSessionId } from "../store/local";
import { findSessionId, listSessions, requireSession, sessionIds } from "../store/sessions";
import { nothingRecorded } from "../store/workspace";
import { foldRecording, type Replay } from "./fold";
import { type JournalTip, storedLines } from "./journal-lines";
import { checkedValues } from "./recording";

function tipOf(repository: Repository, id: string): JournalTip {
  return { id, tip: repository.refs.read(JOURNALS + id) ?? requireSession(repository, id).tip ?? "" };
}

/** A fresh clone has no current session. If it has fetched only one, that is the one meant. */
function defaultSession(repository: Repository): string {
  const ids = sessionIds(repository);
  const id = currentSessionId(repository) ?? (ids.length === 1 ? ids[0] : undefined);
  if (id) return id;
  if (ids.length === 0) throw nothingRecorded();
  throw new UserError(
    "not_found",
    "This worktree has no current session.",
    "Name one (`mendcode sessions` lists them), or replay a branch's with `mendcode replay --branch NAME`.",
  );
}

/** A commit of a journal stands for the session up to that event, and a session's newest commit for all of it. */
function journalAtRevision(repository: Repository, name: string): string | undefined {
  const commit = findGit(repository.env) && resolveCommit(repository, name);
  if (!commit) return undefined;
  if (isJournalCommit(repository.objects, commit)) return commit;
  const [only, ...others] = listSessions(repository).sessions.filter(({ state }) => state.tip === commit);
  if (only && others.length === 0) return only.tip;
  throw new UserError(
    "not_found",
    `"${name}" names a commit, but not one session.`,
    `Name a session, or for a branch's sessions run \`mendcode replay --branch ${name}\`.`,
  );
}

/** The newest commit of the journal that a session's name, one of its refs or a revision stands for. */
export function findJournal(repository: Repository, name: string | undefined): JournalTip {
  if (name === undefined) return tipOf(repository, defaultSession(repository));
  try {
    const id = /^(?:refs\/)?mendcode\/(?:sessions|journal)\/(.+)$/.exec(name)?.[1];
    return tipOf(repository, findSessionId(repository, id ?? name));
  } catch (error) {
    const tip = asUserError(error)?.code === "not_found" && journalAtRevision(repository, name);
    if (tip) return { tip };
    throw error;
  }
}

function problemWithObjects(
  connectivity: ConnectivityCheck,
  commits: readonly (string | undefined)[],
): string | undefined {
  try {
    for (const id of commits) {
      const missing = id ? connectivity.missingFrom(id) : [];
      if (missing.length > 0) return `objects are missing or damaged: ${nameUpToFive(missing)}`;
    }
    return undefined;
  } catch (error) {
    const known = asUserError(error);
    if (known?.code !== "damaged") throw error;
    return known.message;
  }
}

/** Share one `connectivity` among sessions, and what they have in common is read once. */
export function replayJournal(
  objects: ObjectStore,
  journal: JournalTip,
  connectivity = new ConnectivityCheck(objects),
): Replay {
  // First, so that the memory of this walk is free again for the fold.
  const lost = problemWithObjects(connectivity, [journal.tip]);
  releaseMemory(objects);
  const replay = foldRecording({ lines: () => checkedValues(storedLines(objects, journal)) });
  // Our journals keep these alive as parents, but one from elsewhere may only name them.
  const named = replay.turns.flatMap(({ spans }) => spans.flatMap(({ base, commit, steps }) => [base, commit, steps]));
  const problem = lost ?? problemWithObjects(connectivity, named);
  if (problem) replay.damage.push({ problem });
  return replay;
}
