import { GitError } from "../../../git/base/errors";
import { TreeCheck } from "../../../git/remote/check-objects";
import type { Remote } from "../../../git/remote/remote";
import type { Repository } from "../../../git/repository/repository";
import { UserError } from "../../base/errors";
import { pickOne } from "../../base/pick";
import { titleOf } from "../../model/state";
import { locked } from "../../record/lock";
import { markFetched } from "../../store/fetched-sessions";
import { noteFetchedTurns } from "../../store/fetched-turns";
import { JOURNALS, Journal } from "../../store/journal";
import { finishArrivals, removeLeftovers } from "../../store/leftovers";
import { currentSessionId, sessionHome } from "../../store/local";
import { requireSession } from "../../store/sessions";
import { markBehind } from "../../store/shown";
import { tombstones, wasDeleted } from "../../store/tombstones";
import type { Workspace } from "../../store/workspace";
import { discard } from "../../upkeep/discard";
import { packRefs } from "../../upkeep/pack-refs";
import { checkEventLog } from "./check";
import { writeEventLog } from "./combine";
import { type Delivery, deliver, type Side, untilIdle } from "./deliver";
import { type EventLog, mayBeCopyOf, originalIdOf, readEventLog } from "./event-log";
import { mergedForks, withMergedForks } from "./merged-forks";
import { orRefused, type ShareResult } from "./outcome";
import { Downloads, journalsIn } from "./remote-sessions";

export interface FetchOptions {
  /** Ids, id prefixes or titles. With none, every session. */
  names: readonly string[];
  /** Take sessions that were deleted here, too. */
  deleted?: boolean;
  /** Leave out the forks that were merged into the named sessions. */
  noForks?: boolean;
}

/** The session that a name means, with every log that it has diverged into. */
function idsForName(repository: Repository, downloads: Downloads, offered: readonly string[], name: string): string[] {
  const here = Journal.open(repository, name);
  let matches = here ? [originalIdOf(here.state)] : offered.filter((id) => name !== "" && id.startsWith(name));
  if (matches.includes(name)) matches = [name];
  if (matches.length === 0) {
    // A remote lists only its ids.
    downloads.download(offered);
    const titleAt = (id: string) => titleOf(new Journal(repository, id, downloads.tip(id)).state).toLowerCase();
    matches = offered.filter((id) => {
      try {
        return titleAt(id) === name.toLowerCase();
      } catch (error) {
        if (error instanceof GitError) return false;
        throw error;
      }
    });
  }
  const match = pickOne(matches, { name, kind: "of the remote's sessions", nameOf: (id) => id });
  const logs = match ? offered.filter(mayBeCopyOf(match)) : [];
  if (logs.length > 0) return logs;
  throw new UserError("not_found", `The remote has no session called "${name}".`, "Name none to fetch them all.");
}

function readChecked({ repository }: Workspace, id: string, tip: string, trees: TreeCheck): EventLog {
  try {
    const log = readEventLog(repository.objects, id, tip);
    checkEventLog(repository, log, trees);
    return untilIdle(repository, log);
  } catch (error) {
    if (!(error instanceof GitError) || error.code !== "damaged") throw error;
    const hint = "Nothing of it was taken. Ask whoever pushed it, and check that your mendcode is as new as theirs.";
    throw new UserError("damaged", error.message, hint);
  }
}

function notesOn(repository: Repository, { id, status, journal, differsByPurge }: Delivery): string[] {
  const notes = differsByPurge ? ["One side has purged something. The turns that you had stay as you had them."] : [];
  const isInUse = currentSessionId(repository) === id || sessionHome.read(repository, id) !== undefined;
  const before = journal?.stored && new Journal(repository, id, journal.stored).state;
  if (status === "updated" && isInUse && before && before.last !== journal.state.last)
    notes.push(`Your files were not changed. \`mendcode fork -s ${id} --worktree\` checks out its own.`);
  return notes;
}

/** The ids of the format 1 turns that were begun in a fetched log, except those that one of our own `copies` has already. */
function turnsMadeElsewhere({ objects }: Repository, log: EventLog, copies: ReadonlyMap<string, string>): string[] {
  const begun = ({ events }: EventLog) =>
    events.flatMap((event) => (event.type === "turn_begun" && !event.turn.git ? event.turn.turnId : []));
  const known = new Set([...copies].flatMap(([id, tip]) => begun(readEventLog(objects, id, tip))));
  return begun(log).filter((id) => !known.has(id));
}

/** Whether the fetched events give a session other files than it had here. */
function hasOtherFiles({ repository, id, state }: Journal): boolean {
  const before = Journal.open(repository, id)?.state;
  return before !== undefined && (before.tip !== state.tip || !Bun.deepEquals(before.redo, state.redo));
}

function accept(workspace: Workspace, log: EventLog, { tips: known, hasDeleted }: Side, tip: string): ShareResult {
  const { repository } = workspace;
  const { refs } = repository;
  const { outcome, isUnwanted } = locked(workspace, (writer) => {
    // Turns may have been recorded since the refs were listed.
    const copies = [log.id, ...known.keys().filter(mayBeCopyOf(originalIdOf(log.header)))].map((id) => JOURNALS + id);
    const tips = journalsIn(new Map(copies.map((ref) => [ref, refs.read(ref)])));
    const before = new Map(tips);
    const delivery = deliver(repository, log, { tips, hasDeleted });
    const { id, status, journal, newTurns } = delivery;
    const notes = notesOn(repository, delivery);
    if (journal) noteFetchedTurns(writer, turnsMadeElsewhere(repository, log, before));
    if (journal && (newTurns > 0 || status === "new")) markFetched(writer, id);
    if (journal && hasOtherFiles(journal)) markBehind(writer, journal);
    if (journal && wasDeleted(repository, id)) tombstones.remove(writer, id);
    journal?.commit(writer);
    if (journal?.tip) known.set(id, journal.tip);
    const { state } = Journal.open(repository, id) ?? writeEventLog(repository, log);
    return {
      outcome: { id, remoteId: log.id, title: titleOf(state), status, turns: state.liveTurns, newTurns, notes },
      isUnwanted: delivery.differsByPurge || status === "deleted",
    };
  });
  if (isUnwanted) discard(workspace, [tip]);
  return outcome;
}

/** Downloads sessions, checks each, and only then moves its refs. No file of a worktree is written. */
export function fetchSessions(
  workspace: Workspace,
  remote: Remote,
  { names, deleted, noForks }: FetchOptions,
): ShareResult[] {
  const { repository, config } = workspace;
  const offered = journalsIn(remote.list([`${JOURNALS}*`]));
  using downloads = new Downloads(repository, remote, offered);
  locked(workspace, ({ lock }) => removeLeftovers(repository, lock));
  const all = [...offered.keys()];
  const ids =
    names.length > 0 ? [...new Set(names.flatMap((name) => idsForName(repository, downloads, all, name)))] : all;
  const held = journalsIn(repository.refs.list(JOURNALS));
  const hasDeleted = (id: string) => !deleted && wasDeleted(repository, id);
  // A session that was deleted here is not downloaded again, unless we hold a diverged fork that may be a copy of it.
  const isUnwanted = (id: string) => hasDeleted(id) && !held.keys().some(mayBeCopyOf(id));
  const isUpToDate = (id: string) => held.get(id) === offered.get(id);
  // The search for a title downloads every session. What is taken after all, as a merged fork, is not freed.
  const isPassedOver = (id: string) => isUnwanted(id) || (!ids.includes(id) && !isUpToDate(id));
  discard(workspace, downloads.tipsOf(all.filter(isPassedOver)));
  const trees = new TreeCheck(repository.objects, config.limits.paths);
  const fetchAll = (wanted: readonly string[]): ShareResult[] => {
    const unwanted = new Set(wanted.filter(isUnwanted));
    const upToDate = new Set(wanted.filter(isUpToDate));
    downloads.download(wanted.filter((id) => !upToDate.has(id) && !unwanted.has(id)));
    return wanted.map((id) =>
      orRefused(id, (): ShareResult => {
        const unchanged = { id, remoteId: id, newTurns: 0, notes: [] };
        if (unwanted.has(id)) return { ...unchanged, title: "", status: "deleted", turns: 0 };
        if (!upToDate.has(id)) {
          const tip = downloads.tip(id);
          return accept(workspace, readChecked(workspace, id, tip, trees), { tips: held, hasDeleted }, tip);
        }
        const { state } = new Journal(repository, id, held.get(id));
        return { ...unchanged, title: titleOf(state), status: "up_to_date", turns: state.liveTurns };
      }),
    );
  };
  const forksOf = ({ id }: ShareResult) =>
    mergedForks(requireSession(repository, id)).flatMap((fork) => all.filter(mayBeCopyOf(fork)));
  const outcomes = names.length > 0 && !noForks ? withMergedForks(ids, fetchAll, forksOf) : fetchAll(ids);
  const present = outcomes.flatMap(({ id, status }) => (status === "up_to_date" || status === "ahead" ? [id] : []));
  locked(workspace, (writer) => finishArrivals(writer, present));
  packRefs(workspace);
  return outcomes;
}
