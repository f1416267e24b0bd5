import { damaged } from "../../git/base/errors";
import type { ObjectStore } from "../../git/objects/store";
import { databaseOf } from "../../git/protect/changes";
import type { Repository } from "../../git/repository/repository";
import { type Change, reversed } from "../../git/snapshot/compare";
import { SnapshotView, sameEntry } from "../../git/snapshot/view";
import { UserError } from "../base/errors";
import { type MarkedProtectedChange, markedChanges, protectedStepsIn } from "../changes/protected";
import { type ChangeSet, joinChangeSets, type Selection, turnChangeSet } from "../changes/turn-changes";
import type { TurnRecord, UndoGroup } from "../model/state";
import { requireIdle } from "../record/abandoned";
import { writeSession } from "../record/open-session";
import { nameTurns } from "../store/find-turn";
import { noteTurnsWritten } from "../store/held-turns";
import type { Journal } from "../store/journal";
import { readRestores } from "../store/restore-log";
import { requireShown } from "../store/shown";
import { readPrompt } from "../store/turn-commit";
import type { Workspace } from "../store/workspace";
import { type MoveOptions, moveFiles } from "./move-files";
import { withProtected } from "./protected-moves";
import type { Report } from "./report";

export interface RedoOptions extends MoveOptions {
  session?: string;
  all?: boolean;
}

function turnsOf(journal: Journal, { part, turns }: UndoGroup): TurnRecord[] {
  return [...(part ? [part.turn] : []), ...turns].map((number) => {
    const turn = journal.turn(number);
    if (!turn) throw damaged(`Session ${journal.id} has no record of turn ${number}.`);
    return turn;
  });
}

/** Leaves out the files that someone put back before the turn ended, as by popping the stash that the turn had made. */
function withoutReversed(objects: ObjectStore, turn: TurnRecord, changeSet: ChangeSet): ChangeSet {
  if (turn.spans.length > 1 || turn.part !== undefined || changeSet.skipped.length === 0) return changeSet;
  const [{ base, commit }] = turn.spans;
  const [atStart, atEnd] = [SnapshotView.of(objects, base), SnapshotView.of(objects, commit)];
  const byOthersToo = new Set(changeSet.skipped.map(({ path }) => path));
  const wasPutBack = (path: string) => byOthersToo.has(path) && sameEntry(atStart.entry(path), atEnd.entry(path));
  return { ...changeSet, changes: changeSet.changes.filter(({ path }) => !wasPutBack(path)) };
}

/** What the undo wrote. Nothing on another machine. */
function writesOf(repository: Repository, { copy }: UndoGroup): Change[] {
  const plans = copy ? readRestores(repository).map(({ plan }) => plan()) : [].values();
  return plans.find(({ id }) => id === copy)?.writes ?? [];
}

/**
 * Where the undo wrote a path, redo writes back exactly what was there, so that edits which the undo merged
 * or overwrote return with it. Other paths, and all paths on another machine, follow the turns' own changes.
 */
function groupChangeSet(journal: Journal, group: UndoGroup): ChangeSet {
  const { repository } = journal;
  if (group.keepFiles) return joinChangeSets([]);
  const turns = turnsOf(journal, group);
  const selection: Selection = { direction: "forward", keepUnknown: true, among: turns.slice(group.part ? 1 : 0) };
  const own = joinChangeSets(
    turns.map((turn) => {
      if (turn.number === group.part?.turn)
        return turnChangeSet(repository, turn, { ...selection, fromCall: group.part.call, toCall: group.part.before });
      return withoutReversed(repository.objects, turn, turnChangeSet(repository, turn, selection));
    }),
  );
  const untouched = new Set(group.untouched);
  own.changes = own.changes.filter(({ path }) => !untouched.has(path));
  const writes = writesOf(repository, group).filter(({ isProtected }) => !isProtected);
  const written = new Set(writes.map(({ path }) => path));
  return { ...own, changes: [...own.changes.filter(({ path }) => !written.has(path)), ...writes.map(reversed)] };
}

/** The same for protected files, except that a database always follows the turns' changes, which list all its files. */
function groupProtectedSteps(journal: Journal, group: UndoGroup): MarkedProtectedChange[][] {
  const { repository } = journal;
  if (group.keepFiles) return [];
  const rangeIn = ({ number, part }: TurnRecord) =>
    number === group.part?.turn ? { fromCall: group.part.call, toCall: group.part.before } : { toCall: part };
  const steps = turnsOf(journal, group)
    .flatMap((turn) => protectedStepsIn(repository, turn, rangeIn(turn)))
    .map(markedChanges);
  const databases = new Set(steps.flat().flatMap(({ path }) => (databaseOf(path) === path ? [] : databaseOf(path))));
  const writes = writesOf(repository, group).filter(
    ({ path, isProtected }) => isProtected && !databases.has(databaseOf(path)),
  );
  const written = new Set(writes.map(({ path }) => path));
  return [...steps.map((changes) => changes.filter(({ path }) => !written.has(path))), writes.map(reversed)];
}

/** Brings back the group that was undone last, or all of them. */
export function redo(workspace: Workspace, options: RedoOptions): Report {
  return writeSession(workspace, options.session, (journal, runningTurns) => {
    requireIdle(runningTurns, journal);
    const groups = journal.state.redo.slice(options.all ? 0 : -1).reverse();
    if (groups.length === 0) {
      throw new UserError(
        "nothing_to_redo",
        "There is nothing to redo.",
        "Redo follows an undo, until a new turn begins. `mendcode show TURN` still shows undone turns.",
      );
    }
    if (groups.some(({ keepFiles }) => !keepFiles)) requireShown(workspace.repository, journal.state);
    const captured = joinChangeSets(groups.map((group) => groupChangeSet(journal, group)));
    const steps = groups.flatMap((group) => groupProtectedSteps(journal, group));
    const changeSet = withProtected(
      workspace,
      captured,
      { steps, isRedo: true, again: "mendcode redo --ignored" },
      options,
    );
    const turns = [...new Set(groups.flatMap((group) => turnsOf(journal, group)))];
    const prompt = readPrompt(journal, turns[0]);
    const written = groups.flatMap((group) => (group.keepFiles ? [] : turnsOf(journal, group)));
    const record = () => {
      noteTurnsWritten(runningTurns.workspace, journal.state, written);
      journal.append({ type: "redone", at: workspace.host.now(), groups: groups.length });
    };
    const reason = `redo of ${nameTurns(turns.map(({ number }) => number))}`;
    const moved = moveFiles(runningTurns, { changeSet, reason, since: "the undo", turns, journal, record }, options);
    return { ...moved, session: journal.id, turns, prompt, canRedo: journal.state.redo.length > 0 };
  });
}
