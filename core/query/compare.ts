import type { FilePatch } from "../../git/diff/patch";
import { patchesOf } from "../../git/diff/patch";
import { readFrom } from "../../git/diff/renames";
import type { ObjectStore } from "../../git/objects/store";
import { UserError } from "../base/errors";
import type { Totals } from "../changes/diff";
import { changesBetween, patchesBetween, totalsOf } from "../changes/diff";
import type { ChangeJson } from "../changes/json";
import { changesJson } from "../changes/json";
import { patchText } from "../changes/patch-text";
import { isSetupChange } from "../changes/setup-changes";
import { appliedSnapshot } from "../changes/steps";
import type { Cost } from "../cost/price";
import type { TurnRecord } from "../model/state";
import { titleOf } from "../model/state";
import { addUsage, NO_USAGE, totalTokens } from "../model/transcript";
import type { Effort } from "../store/family";
import { effortOf, familyOf, ownTurns, parentIn, unlessSettled } from "../store/family";
import { allTurns } from "../store/find-turn";
import type { Journal } from "../store/journal";
import { revivedTurns } from "../store/revived-turns";
import { readTranscript } from "../store/turn-commit";
import { isAbandoned } from "./activity";
import { sessionCosts } from "./cost";

export interface Contender extends Totals, Effort, Partial<Cost> {
  session: string;
  title: string;
  /** `running`, `empty`, or how its newest turn ended. */
  state: string;
  turns: number;
  lastAnswer: string;
  check?: CheckResult;
}

export interface CheckResult {
  exitCode: number;
  directory?: string;
  output: string;
  /** It is the set-up command that failed, and the check did not run. */
  inSetup?: true;
  /** In a fork's worktree: the files that differed from its newest turn's before the check, and only after it. */
  looseEdits?: string[];
  leftChanged?: string[];
}

/** The forks of one fan-out are a group, and those that were made by hand are another. */
function groupOf(forks: readonly Journal[], member: Journal | undefined): Journal[] {
  const fanout = member?.state.parent?.fanout;
  const group = forks.filter(({ state }) => state.parent?.fanout === fanout);
  if (fanout !== undefined || member?.state.archived) return group;
  return group.filter(({ state }) => !state.archived);
}

/**
 * The sessions to compare, given only one: the latest group of its forks, or else its own group. A lone fork is set beside its parent.
 * A fork that the user named (`isNamed`) is compared with its siblings, even if it has forks of its own.
 * Read-only forks are left out, since they are no attempt at the work.
 */
export function contendersAround(journal: Journal, isNamed: boolean): Journal[] {
  const family = familyOf(journal.repository, journal);
  const forksOf = (id: string | undefined) =>
    family.filter(({ state }) => id !== undefined && state.parent?.session === id && !state.readOnly);
  const isParent = forksOf(journal.id).length > 0 && !(isNamed && journal.state.parent);
  const all = forksOf(isParent ? journal.id : journal.state.parent?.session);
  const forks = groupOf(all, isParent ? unlessSettled(all).at(-1) : journal);
  const parent = isParent ? journal : parentIn(family, journal);
  const contenders = forks.length === 1 && parent ? [parent, ...forks] : forks;
  if (contenders.length > 1) return contenders;
  throw new UserError(
    "not_found",
    `Session ${journal.id} has no fork or sibling to compare.`,
    "Make one with `mendcode fork`, or name the sessions.",
  );
}

/**
 * What holds a session's files as they stand: its newest turn's commit, or after `undo --part` the last step that still
 * applies. A merge's `newestCommit` ignores a partial undo, and gives the turn's end.
 */
function newestFiles(journal: Journal): string | undefined {
  const last = journal.turn(journal.state.last);
  return last && appliedSnapshot(journal.repository.objects, last);
}

/**
 * The changes that a merge would bring. Like a merge, this leaves out the hooks that mendcode put in agents' settings.
 */
function workBetween(objects: ObjectStore, from: string, to: string): FilePatch[] {
  const work = changesBetween(objects, from, to).filter((change) => !isSetupChange(objects, change));
  return [...patchesOf(work, readFrom(objects))];
}

function stateOf(journal: Journal, last: TurnRecord | undefined): string {
  if (!journal.state.running) return last?.outcome ?? "empty";
  return isAbandoned(journal) ? "interrupted" : "running";
}

function cutsIn(journal: Journal, others: readonly Journal[]): number[] {
  return others.flatMap(({ state }) => (state.parent?.session === journal.id ? [state.parent.atTurn] : []));
}

/** The number of the last turn that does not count. */
function measuredAfter({ state }: Journal, cuts: readonly number[]): number {
  return Math.max(state.parent?.atTurn ?? 0, cuts.length > 0 ? Math.min(...cuts) : 0);
}

/**
 * A fork is measured from its branch point. A parent is measured from the earliest branch point of its forks among
 * `others`.
 */
export function describeContender(journal: Journal, others: readonly Journal[]): Contender {
  const { objects } = journal.repository;
  const { state } = journal;
  const cuts = cutsIn(journal, others);
  const after = measuredAfter(journal, cuts);
  // Revived turns are work that a fork has and its parent lacks. Its own forks have them too.
  const revived = cuts.length === 0 ? revivedTurns(journal) : [];
  const turns = [...revived, ...ownTurns(journal).filter(({ number }) => number > after)];
  const spent = allTurns(journal).filter(({ number }) => number > after);
  const usage = spent.map((turn) => turn.usage).reduce(addUsage, NO_USAGE);
  const last = turns.at(-1);
  const measured = turns.filter(({ spans }) => spans[0].hasSnapshot);
  const from =
    (cuts.length === 0 && revived.length === 0 && measured.length === turns.length ? state.branchPoint : undefined) ??
    measured[0]?.spans[0].base;
  const to = newestFiles(journal);
  const answer = (turn: (typeof turns)[number]) =>
    readTranscript(objects, turn).items.findLast(({ kind }) => kind === "agent_message")?.text;
  return {
    session: journal.id,
    title: titleOf(state),
    state: stateOf(journal, last),
    turns: turns.length,
    ...totalsOf(from && to && measured.length > 0 ? workBetween(objects, from, to) : []),
    ...effortOf(journal, spent),
    tokens: totalTokens(usage),
    lastAnswer: turns.toReversed().values().map(answer).find(Boolean) ?? "",
  };
}

/** The same, with the cost of its `tokens`. */
export async function pricedContender(journal: Journal, others: readonly Journal[]): Promise<Contender & Cost> {
  const costOf = await sessionCosts(journal.repository, [journal]);
  return { ...describeContender(journal, others), ...costOf(journal, measuredAfter(journal, cutsIn(journal, others))) };
}

/** The commit or step with a session's newest files. Refuses if they were not recorded. */
export function filesOf(journal: Journal): string {
  const commit = newestFiles(journal) ?? journal.state.tip;
  if (commit && journal.turn(journal.state.last)?.spans[0].hasSnapshot !== false) return commit;
  throw new UserError(
    "invalid_input",
    `The newest turn of session ${journal.id} has no snapshot.`,
    "Compare sessions whose files were recorded.",
  );
}

export function patchesBetweenSessions(from: Journal, to: Journal): FilePatch[] {
  return patchesBetween(from.repository.objects, filesOf(from), filesOf(to));
}

export interface Compared extends Contender {
  recap?: string;
}

export interface ComparisonJson {
  sessions: Compared[];
  /** These two are there only if the files of two sessions were compared. */
  changes?: ChangeJson[];
  patch?: string;
}

export function comparisonJson(sessions: Compared[], patches?: readonly FilePatch[]): ComparisonJson {
  return patches ? { sessions, changes: changesJson(patches), patch: patchText(patches) } : { sessions };
}
