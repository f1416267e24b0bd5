/** Undo, redo, revert and blame. */
import { redo } from "../../core/history/redo";
import { revert } from "../../core/history/revert";
import { undo } from "../../core/history/undo";
import { queryBlame } from "../../core/query/blame";
import { Journal } from "../../core/store/journal";
import { addTurn, finishTurn, newTurn } from "./agents";
import { type Files, markOfLine, pathOf, pathsOf, sameFile, Violation } from "./files";
import { judge } from "./judge";
import { backwards, type Change, type Leg } from "./oracle";
import type { Step } from "./steps";
import { type Checkout, isShown, rootOf, type Session, type Turn, type World, type Write } from "./world";
import { allowBlame, changesOf } from "./writes";

/** The legs that take these turns out, newest first. */
export function back(turns: readonly Turn[]): Leg[] {
  return turns.toReversed().map((turn) => ({ changes: backwards(changesOf(turn, turns)), expects: turn.end }));
}

/** What a turn left behind with a branch was not in its files at any snapshot, so it need not be put there. */
export function forward(turns: readonly Turn[], changes = changesOf): Leg[] {
  const asSeen = (change: Change) => (change.isOverwrittenUnseen ? { ...change, isDue: false, isSure: false } : change);
  return turns.map((turn) => ({ changes: changes(turn, turns).map(asSeen), expects: turn.start }));
}

export function without(turns: readonly Turn[], gone: readonly Turn[]): Turn[] {
  return turns.filter((turn) => !gone.includes(turn));
}

/** The turn that is `back` live turns before the newest, or else the oldest. */
export function turnAt({ turns }: Session, back = 0): Turn | undefined {
  return turns.at(-1 - back) ?? turns[0];
}

export function whyNotHere(session: Session): string | undefined {
  return isShown(session) ? undefined : "the worktree shows another session";
}

/** A fetched turn, say, is live without being in the files. */
export function whyAbsent({ checkout }: Session, turns: readonly Turn[]): string | undefined {
  return without(turns, checkout.applied).length > 0 ? "the turn is not in these files" : undefined;
}

export async function playUndo(world: World, session: Session, step: Extract<Step, { do: "undo" }>): Promise<void> {
  const isBusy = step.impatient && session.running && !session.running.isInterrupted;
  if (!isBusy) await finishTurn(world, session);
  const { checkout } = session;
  const { keepFiles, onConflict, keepUnknown } = step;
  const target = turnAt(session, step.back);
  const turns = target ? session.turns.slice(session.turns.indexOf(target)) : [];
  const takesOut = keepFiles ? [] : turns;
  const elsewhere = keepFiles ? undefined : whyNotHere(session);
  const shown = checkout.shown.get(rootOf(session));
  const showsUnusedFork = shown?.parent === session && shown.turns.at(-1) === session.turns.at(-1);
  const ofSession = !target ? "no turn is left" : showsUnusedFork ? undefined : elsewhere;
  const done = await judge(world, {
    name: "undo",
    checkout,
    legs: back(takesOut),
    choices: step,
    takesOut,
    mustRefuse: isBusy ? "a turn is running" : ofSession,
    mayRefuse: elsewhere ?? whyAbsent(session, takesOut),
    run: (workspace) =>
      undo(workspace, { session: session.id, turn: target && `${target.number}`, keepFiles, onConflict, keepUnknown }),
  });
  if (!done) return;
  const named = done.report.turns.map(({ turnId }) => turnId);
  if (`${named}` !== `${turns.map(({ id }) => id)}`) throw new Violation("undo named other turns", `${named}`);
  if (elsewhere) checkout.shown.set(rootOf(session), session);
  session.turns = without(session.turns, turns);
  session.inFiles = without(session.inFiles, takesOut);
  checkout.applied = without(checkout.applied, takesOut);
  const wrote = done.writes.flatMap(({ changes }) => changes.map((it) => ({ ...it, isDue: true, isSure: true })));
  session.redo.push({ turns, keepFiles, wrote, after: checkout.files });
}

export async function playRedo(world: World, session: Session, step: Extract<Step, { do: "redo" }>): Promise<void> {
  await finishTurn(world, session);
  const { checkout } = session;
  const { onConflict, keepUnknown } = step;
  const group = session.redo.at(-1);
  const { turns = [], wrote = [], keepFiles } = group ?? {};
  // Where the undo wrote, redo brings back what was there. Elsewhere it follows the turns.
  const written = new Set(wrote.map(({ cell }) => pathOf(cell)));
  const rest = (keepFiles ? [] : forward(turns)).map((leg) => ({
    ...leg,
    changes: leg.changes.filter(({ cell }) => !written.has(pathOf(cell))),
  }));
  // If the user had taken the turns' lines out amid other edits, redo may leave the file as the undo did.
  const isAsAtStart = (path: string) => !group || !turns[0] || sameFile(group.after, turns[0].start, path);
  const followed = rest.flatMap(({ changes }) => changes.map(({ cell }) => pathOf(cell)));
  const left = new Set(followed.filter((path) => !isAsAtStart(path)));
  const isLeft = ({ cell }: Change) => left.has(pathOf(cell));
  for (const leg of rest)
    leg.changes = leg.changes.map((it) => (isLeft(it) ? { ...it, isDue: false, isSure: false } : it));
  const done = await judge(world, {
    name: "redo",
    checkout,
    legs: [{ changes: backwards(wrote), expects: group?.after }, ...rest],
    choices: step,
    mustRefuse: !group ? "nothing was undone" : keepFiles ? undefined : whyNotHere(session),
    run: (workspace) => redo(workspace, { session: session.id, onConflict, keepUnknown }),
  });
  if (!done) return;
  session.redo.pop();
  session.turns.push(...turns);
  if (keepFiles) return;
  session.inFiles.push(...turns);
  checkout.applied.push(...turns);
}

/** Adds a revert or a merge, whose own changes are what the command wrote. */
export async function addCommandTurn(world: World, session: Session, start: Files, writes: Write[]): Promise<Turn> {
  const { checkout } = session;
  const journal = Journal.open((await world.open(checkout)).repository, session.id);
  const record = journal?.turn(journal.state.last);
  if (!record || session.turns.some(({ id }) => id === record.turnId)) throw new Violation("no turn was added", "");
  const turn = newTurn(session, checkout, record.turnId, record.number, start);
  turn.writes = writes.map((write) => ({ ...write, by: "turn", turn }));
  addTurn(world, session, turn);
  return turn;
}

export async function playRevert(world: World, session: Session, step: Extract<Step, { do: "revert" }>): Promise<void> {
  await finishTurn(world, session);
  const target = turnAt(session, step.back);
  if (!target) return;
  const { checkout } = session;
  const { onConflict = "merge", keepUnknown } = step;
  const start = checkout.files;
  const done = await judge(world, {
    name: "revert",
    checkout,
    legs: back([target]),
    choices: { ...step, onConflict },
    takesOut: [target],
    refusesIdly: true,
    mayRefuse: whyNotHere(session) ?? whyAbsent(session, [target]),
    run: (workspace) =>
      revert(workspace, { session: session.id, turn: `${target.number}`, paths: [], onConflict, keepUnknown }),
  });
  if (!done) return;
  const turn = await addCommandTurn(world, session, start, done.writes);
  for (const write of done.writes) allowBlame(world, write, turn);
}

export async function checkBlame(world: World, checkout: Checkout): Promise<void> {
  const { repository } = await world.open(checkout);
  for (const path of pathsOf(checkout.files)) {
    for (const { text, author } of queryBlame(repository, path).lines) {
      const writers = world.writers.get(markOfLine(text));
      if (author && !writers?.has(author.turnId))
        throw new Violation(
          "wrong blame",
          `"${text}" in ${path} is put down to turn ${author.turn} (${author.preview})`,
        );
      if (writers) world.tally.add(author ? "blame: a turn's line, named" : "blame: a turn's line, not named");
      else world.tally.add("blame: another's line, not named");
    }
  }
}
