/** A fetched session is someone else's data. All that later commands take on trust is checked here first. */

import { damaged } from "../../../git/base/errors";
import { readCommit } from "../../../git/objects/commit";
import { OBJECT_ID } from "../../../git/objects/object";
import type { ObjectStore } from "../../../git/objects/store";
import { readTree } from "../../../git/objects/tree";
import type { TreeCheck } from "../../../git/remote/check-objects";
import type { Repository } from "../../../git/repository/repository";
import { snapshotOf } from "../../../git/snapshot/view";
import { commitsIn } from "../../model/events";
import { matchesNotesHash, matchesTranscriptHash } from "../../model/fingerprint";
import type { Session, TurnRecord } from "../../model/state";
import { fold, IllegalEvent } from "../../model/update";
import { JOURNAL_FILES } from "../../store/commit-format";
import { ancestorsOf } from "../../store/family";
import { Journal, SESSION_ID } from "../../store/journal";
import { stepTreesIn } from "../../store/journal-commit";
import { readStepList } from "../../store/step-list";
import { readSteps } from "../../store/steps";
import { readTranscriptAt } from "../../store/turn-commit";
import { type EventLog, originalIdOf } from "./event-log";

/** Readers count up to a session's highest number. */
const MAX_TURN_NUMBER = 1_000_000;

/** Checks the trees of the journal's own commits, and returns the trees of steps that they keep. */
function checkJournalTrees(objects: ObjectStore, { commits }: EventLog, trees: TreeCheck): Set<string> {
  const stepTrees = new Set<string>();
  for (const commit of commits.keys()) {
    const root = readTree(objects, readCommit(objects, commit).tree);
    for (const id of stepTreesIn(objects, root)) stepTrees.add(id);
    // The limit on paths is for one snapshot, and these hold many.
    root.delete(JOURNAL_FILES.steps);
    root.delete(JOURNAL_FILES.runningSteps);
    trees.entries(root);
  }
  for (const { id } of [...stepTrees].flatMap((list) => readStepList(objects, list))) {
    trees.snapshot(snapshotOf(objects, id));
    trees.tree(id);
  }
  return stepTrees;
}

/** Everything is there, and all that an event names is kept alive by the journal. */
function checkObjects(objects: ObjectStore, log: EventLog, trees: TreeCheck): void {
  const stepTrees = checkJournalTrees(objects, log, trees);
  const kept = new Set(log.commits.keys().flatMap((commit) => readCommit(objects, commit).parents.slice(1)));
  for (const id of kept) {
    const { tree, parents } = readCommit(objects, id);
    trees.snapshot(snapshotOf(objects, id));
    trees.tree(tree);
    for (const parent of parents) kept.add(parent);
  }
  const named = log.events
    .map(commitsIn)
    .flatMap(({ commits, steps }) => [...commits, ...steps.filter((id) => !stepTrees.has(id))]);
  const stray = named.find((id) => !kept.has(id));
  if (stray !== undefined) throw damaged(`An event names the commit ${stray}, which is no part of the session.`);
}

function folded({ header, events }: EventLog): Session | undefined {
  try {
    return fold([header, ...events]);
  } catch (error) {
    if (!(error instanceof IllegalEvent)) throw error;
    throw damaged(`Its events are out of order: ${error.message}.`);
  }
}

function checkTurn(objects: ObjectStore, { number, turnId, project, projectAfter, merged, spans }: TurnRecord): void {
  const isSound =
    /^\P{C}{1,200}$/u.test(turnId) &&
    [project, projectAfter].every(({ commit }) => commit === undefined || OBJECT_ID.test(commit)) &&
    (!merged || SESSION_ID.test(merged.session));
  if (!isSound) throw damaged(`Turn ${number} holds a malformed id.`);
  for (const span of spans) {
    readSteps(objects, span.base, span.steps);
    if (!matchesTranscriptHash(span, readTranscriptAt(objects, span.commit)))
      throw damaged(`The conversation of turn ${number} is not the one that was recorded.`);
  }
}

export function checkEventLog(repository: Repository, log: EventLog, trees: TreeCheck): void {
  const { objects } = repository;
  const { id, header, commits } = log;
  const ancestors = ancestorsOf(header);
  if (ancestors.includes(id) || ![...ancestors, originalIdOf(header)].every((other) => SESSION_ID.test(other)))
    throw damaged("It names a malformed session as its parent.");
  checkObjects(objects, log, trees);
  const session = folded(log);
  const stored = new Journal(repository, id, [...commits.keys()].at(-1));
  const { nextNumber } = stored.state;
  if (nextNumber > MAX_TURN_NUMBER) throw damaged(`It numbers its turns up to ${nextNumber}.`);
  // The format is that of the newest commit, which the events do not say.
  const state = { ...session?.state, format: stored.state.format };
  if (!Bun.deepEquals(state, stored.state) || !matchesNotesHash(stored.state, stored.notes()))
    throw damaged("Its events do not add up to its stored state.");
  for (let number = 0; number <= nextNumber; number++) {
    const turn = stored.turn(number);
    if (!Bun.deepEquals(session?.turn(number), turn))
      throw damaged(`Its events do not add up to the record of turn ${number}.`);
    if (turn) checkTurn(objects, turn);
  }
}
