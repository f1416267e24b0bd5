/** Runs a command that moves files, and holds its result or its refusal against the oracle. */
import { existsSync, readFileSync } from "node:fs";
import { UserError } from "../../core/base/errors";
import { recover } from "../../core/history/recover";
import { Journal } from "../../core/store/journal";
import type { Workspace } from "../../core/store/workspace";
import { differences, type Files, pathOf, readFiles, showChanges, textOf, Violation } from "./files";
import { type Change, checkOutcome, type Leg, type Prediction, predict } from "./oracle";
import { BUILT_FILE } from "./site";
import type { Choices } from "./steps";
import type { Checkout, Turn, World, Write } from "./world";
import { changesOf, noteWrites } from "./writes";

export interface Result {
  isComplete: boolean;
  copy?: string;
  files: { skipped: object[] };
}

export interface Attempt<Report extends Result> {
  name: string;
  checkout: Checkout;
  legs: Leg[];
  choices: Choices;
  /** The turns that it takes out. */
  takesOut?: Turn[];
  /** A reason for which it has to be refused, and one for which it may be. */
  mustRefuse?: string;
  mayRefuse?: string;
  /** It refuses when it would change nothing. */
  refusesIdly?: boolean;
  /** More paths that have no one right content. */
  loose?: ReadonlySet<string>;
  run(workspace: Workspace): Report | Promise<Report>;
}

export interface Success<Report> {
  report: Report;
  prediction: Prediction;
  writes: Write[];
}

function expectFiles(kind: string, { root }: Checkout, expected: Files): void {
  const changes = differences(expected, readFiles(root));
  if (changes.length > 0) throw new Violation(kind, showChanges(changes));
}

function expectIgnoredFile({ root, built }: Checkout): void {
  const path = `${root}/${BUILT_FILE}`;
  const text = existsSync(path) ? readFileSync(path, "utf8") : undefined;
  if (text !== (built && textOf(built.marks))) throw new Violation("an ignored file changed", String(text));
}

/** The live turns and redo of every session. */
function historyOf(world: World, { repository }: Workspace): string {
  const states = world.sessions.map(({ id }) => Journal.open(repository, id)?.state);
  return JSON.stringify(states.map((state) => [state?.last, state?.nextNumber, state?.redo.length]));
}

function isOnOtherBranch({ checkout, takesOut }: Attempt<Result>, { idle }: Prediction): boolean {
  // The older lines that a stash or a reset lays bare are on other branches too, but they are not the turn's work.
  const made = new Set(
    takesOut?.flatMap((turn) =>
      changesOf(turn)
        .filter((it) => !it.laysBare)
        .map(({ to }) => to),
    ),
  );
  return idle.some(({ from }) => from && made.has(from) && checkout.onOtherBranch.has(from));
}

/** The lines that the turns wrote and stashed themselves, and that are in the files all the same. */
function unstashedLines({ name, takesOut = [] }: Attempt<Result>, files: Files): Change[] {
  if (name !== "undo" && name !== "revert") return [];
  return takesOut.flatMap((turn) => {
    const changes = changesOf(turn);
    const isStashed = ({ cell, to }: Change) => changes.some((it) => it.laysBare && it.cell === cell && it.from === to);
    // A line that the turn found, stashed and popped again is not one that it wrote.
    const isNew = (change: Change) => changes.find(({ from, to }) => [from, to].includes(change.to)) === change;
    return changes.filter((it) => it.to && !it.laysBare && isNew(it) && isStashed(it) && files.get(it.cell) === it.to);
  });
}

function whyStashed({ stashes }: World, { name, takesOut = [] }: Attempt<Result>): string | undefined {
  const stashed = new Set(stashes.flatMap(({ changes }) => changes.map(({ cell, from }) => `${cell} ${from}`)));
  const isStashed = takesOut.some((turn) => changesOf(turn).some(({ cell, to }) => stashed.has(`${cell} ${to}`)));
  return name === "undo" && isStashed ? "the work is in a stash" : undefined;
}

/** Why the command could not simply do all of its job. Undefined if it could. */
function obstacle(attempt: Attempt<Result>, prediction: Prediction): string | undefined {
  if (prediction.collisions.size > 0) return "lines collide";
  if (prediction.doubts.size > 0) return "the writer cannot be known";
  if (attempt.checkout.hasMovedHead && prediction.idle.length > 0) return "the changes left with a branch";
  return undefined;
}

function judgeRefusal(world: World, attempt: Attempt<Result>, prediction: Prediction, error: UserError): void {
  const { name, choices, mustRefuse, mayRefuse } = attempt;
  const needsMerge = prediction.changedSince.size > 0 && !choices.onConflict;
  const ofFiles = obstacle(attempt, prediction) ?? (needsMerge ? "a file has changed since" : undefined);
  const isAboutFiles = error.code === "conflict" || isOnOtherBranch(attempt, prediction);
  const isIdle = differences(attempt.checkout.files, prediction.files).length === 0 || prediction.doubts.size > 0;
  const idly = attempt.refusesIdly && isIdle && error.code === "nothing_to_undo" ? "nothing would change" : undefined;
  const inStash = whyStashed(world, attempt);
  const reason = mustRefuse ?? mayRefuse ?? idly ?? inStash ?? (isAboutFiles ? ofFiles : undefined);
  world.log(`    refused (${reason}): ${error.message}`);
  if (!reason) throw new Violation(`needless refusal of ${name}`, error.message);
  world.tally.add(`${name} refused: ${reason}`);
}

function judgeSuccess(world: World, attempt: Attempt<Result>, prediction: Prediction, report: Result): void {
  const { name, checkout, choices, takesOut = [] } = attempt;
  if (attempt.mustRefuse) throw new Violation(`${name} was not refused`, attempt.mustRefuse);
  const before = checkout.files;
  const after = readFiles(checkout.root);
  const complete = report.isComplete;
  world.log(`    complete: ${complete}, skipped: ${JSON.stringify(report.files.skipped)}`);
  world.log(`    changed: ${showChanges(differences(before, after))}`);
  const { collisions, doubts, changedSince } = prediction;
  const inBackground = takesOut.flatMap(({ writes }) => writes.filter((write) => write.mayBeBackground));
  const unsure = [...collisions, ...doubts, ...changedSince, ...inBackground.map(({ path }) => path)];
  const forced = choices.onConflict === "force" ? new Set(unsure) : undefined;
  checkOutcome(prediction, { before, after, complete, forced });

  for (const mark of forced ? [] : takesOut.flatMap(({ movedIn }) => [...movedIn])) {
    const has = (files: Files) => [...files.values()].includes(mark);
    if (has(before) && !has(after)) throw new Violation("the only copy of a moved file was removed", mark);
  }
  if (name === "undo" && complete && isOnOtherBranch(attempt, prediction))
    throw new Violation("undo claimed work that is on another branch", showChanges(prediction.idle));
  const unstashed = unstashedLines(attempt, after);
  if (complete && unstashed.some(({ isDue, isSure }) => isDue && isSure))
    throw new Violation("stashed work came back and was left, unsaid", showChanges(unstashed));
  const inStash = whyStashed(world, attempt) ?? (unstashed.length > 0 ? "stashed work has come back" : undefined);
  const excuse = obstacle(attempt, prediction) ?? inStash ?? takesOut.find(({ excuse }) => excuse)?.excuse;
  if (!complete && !excuse && !attempt.mayRefuse)
    throw new Violation(`needlessly partial ${name}`, JSON.stringify(report.files.skipped));
  if (!report.copy && differences(before, after).length > 0 && name !== "merge")
    throw new Violation("no safety copy", showChanges(differences(before, after)));

  world.tally.add(complete ? `${name} done` : `${name} partial: ${excuse}`);
  const isExact = collisions.size + doubts.size === 0 && prediction.changes.length > 0;
  if (isExact) world.tally.add(`${name} checked line for line`);
  const touched = new Set(prediction.changes.map(({ cell }) => pathOf(cell)));
  const shares = (turn: Turn) => turn.writes.some((write) => write.turn !== turn && touched.has(write.path));
  if (isExact && takesOut.some(shares)) world.tally.add(`${name} around another's edit during the turn`);
  if (isExact && changedSince.size > 0 && !forced) world.tally.add(`${name} around a later edit`);
}

/** Puts the safety copy back, and then the copy that this made. */
async function checkRecovery(world: World, checkout: Checkout, copy: string, before: Files): Promise<void> {
  const after = checkout.files;
  const again = recover(await world.open(checkout), copy, [], {});
  expectFiles("recover did not bring back what was there", checkout, before);
  recover(await world.open(checkout), again.copy ?? "", [], {});
  expectFiles("a recovery could not be taken back", checkout, after);
  world.tally.add("recover done");
}

/** Undefined if the command was refused, for a good reason. */
export async function judge<Report extends Result>(
  world: World,
  attempt: Attempt<Report>,
): Promise<Success<Report> | undefined> {
  const { checkout, choices } = attempt;
  const before = checkout.files;
  const prediction = predict(before, attempt.legs);
  for (const path of attempt.loose ?? []) prediction.doubts.add(path);
  world.log(`    to do: ${showChanges(prediction.changes)}; in doubt: ${[...prediction.doubts]}`);
  const workspace = await world.open(checkout);
  const history = historyOf(world, workspace);
  let report: Report;
  try {
    report = await attempt.run(workspace);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    expectFiles("a refusal changed files", checkout, before);
    expectIgnoredFile(checkout);
    if (historyOf(world, workspace) !== history) throw new Violation("a refusal changed history", error.message);
    judgeRefusal(world, attempt, prediction, error);
    return undefined;
  }
  judgeSuccess(world, attempt, prediction, report);
  expectIgnoredFile(checkout);
  const writes = noteWrites(world, checkout, { by: "mendcode" });
  if (choices.recover && report.copy) await checkRecovery(world, checkout, report.copy, before);
  return { report, prediction, writes };
}
