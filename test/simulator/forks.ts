/** Fork, switch and merge. */
import { UserError } from "../../core/base/errors";
import { fork } from "../../core/forks/fork";
import { merge } from "../../core/forks/merge";
import { switchSession } from "../../core/forks/switch";
import { finishTurn } from "./agents";
import { mergeInAnotherClone } from "./clones";
import { type CellChange, differences, type Files, pathOf, showChanges, Violation } from "./files";
import { addCommandTurn, back, forward, turnAt, whyAbsent, without } from "./history";
import { judge } from "./judge";
import { type Change, type Leg, predict } from "./oracle";
import type { Choices, Step } from "./steps";
import { Checkout, isShown, rootOf, type Session, type Turn, type World, type Write } from "./world";
import { allowBlame, changesOf, isOwn } from "./writes";

function familyOf(world: World, member: Session): Session[] {
  return world.sessions.filter((session) => rootOf(session) === rootOf(member));
}

async function finishFamily(world: World, member: Session): Promise<void> {
  for (const session of familyOf(world, member)) await finishTurn(world, session);
}

interface Move {
  legs: Leg[];
  takesOut: Turn[];
  putsIn: Turn[];
}

const NO_MOVE: Move = { legs: [], takesOut: [], putsIn: [] };

/** A merge moves the edits to a fork's own lines with those lines. From then on they may come back with the fork. */
function withMergedEdits(turn: Turn, among: readonly Turn[] = []): Change[] {
  if (!among.some(({ wasMerged }) => wasMerged)) return changesOf(turn, among);
  const cellsOfTurns = (turns: readonly Turn[]) =>
    new Set(turns.flatMap((it) => changesOf(it).map(({ cell }) => cell)));
  const earlier = cellsOfTurns(among.slice(0, among.indexOf(turn)));
  const soFar = earlier.union(cellsOfTurns([turn]));
  const before = turn.gap.map(({ change }) => change).filter(({ cell }) => earlier.has(cell));
  const during = turn.writes.flatMap((write) => (write.turn === turn ? [] : write.changes));
  const edits = [...before, ...during.filter(({ cell }) => soFar.has(cell))];
  return [...edits.map((change) => ({ ...change, isDue: false, isSure: false })), ...changesOf(turn, among)];
}

/** Takes the family's other turns out of the member's checkout, and puts in the wanted ones that are not there. */
function planMove(member: Session, wanted: readonly Turn[]): Move {
  const applied = member.checkout.applied.filter((turn) => rootOf(turn.session) === rootOf(member));
  const takesOut = without(applied, wanted);
  const putsIn = without(wanted, applied);
  return { legs: [...back(takesOut), ...forward(putsIn, withMergedEdits)], takesOut, putsIn };
}

export async function playFork(world: World, parent: Session, step: Extract<Step, { do: "fork" }>): Promise<void> {
  await finishFamily(world, parent);
  const undone = without(parent.had ?? [], parent.turns);
  const at = turnAt(step.undone ? { ...parent, turns: undone } : parent, step.back);
  if (!at) return;
  const { onConflict, keepUnknown } = step;
  const worktree = step.worktree ? world.site.newFolder("worktree") : undefined;
  const keepFiles = step.keepFiles && !worktree;
  const line = step.undone ? at.line : undefined;
  const turns = line ? [...line.turns] : parent.turns.slice(0, parent.turns.indexOf(at) + 1);
  const later = without(parent.turns, turns);
  // Turns whose files the parent kept come along if they are older than the first turn that the fork leaves out.
  const wanted = line
    ? line.inFiles
    : later[0]
      ? parent.inFiles.slice(0, parent.inFiles.indexOf(later[0]))
      : parent.inFiles;
  const inPlace = isShown(parent) && later.length === 0 && !line ? NO_MOVE : planMove(parent, wanted);
  const { legs, takesOut, putsIn } = keepFiles || worktree ? NO_MOVE : inPlace;
  const done = await judge(world, {
    name: worktree ? "fork into a worktree" : "fork",
    checkout: parent.checkout,
    legs,
    choices: step,
    takesOut,
    mayRefuse: worktree ? undefined : whyAbsent(parent, takesOut),
    run: (workspace) =>
      fork(workspace, { session: parent.id, turn: `${at.number}`, worktree, keepFiles, onConflict, keepUnknown }),
  });
  if (!done) return;
  const checkout = worktree ? new Checkout(worktree) : parent.checkout;
  if (worktree) {
    const changes = differences(at.end, checkout.files);
    if (changes.length > 0 && !at.isInterrupted && !at.excuse)
      throw new Violation("a new worktree differs from its turn", showChanges(changes));
    checkout.applied = [...at.inFiles];
  } else checkout.applied = [...without(checkout.applied, takesOut), ...putsIn];
  const held = checkout.applied.filter((turn) => rootOf(turn.session) === rootOf(parent));
  const inFiles =
    worktree || keepFiles ? [...without(turns, held), ...held].sort((a, b) => a.beganAt - b.beganAt) : [...wanted];
  const revived = [...(parent.revived ?? []), ...without(turns, parent.turns)];
  const session: Session = {
    id: done.report.session,
    parent,
    checkout,
    turns,
    inFiles,
    redo: [],
    had: [...turns],
    revived,
  };
  if (line) world.tally.add("forks of undone turns");
  world.sessions.push(session);
  checkout.shown.set(rootOf(parent), session);
  world.focus(session);
  if (parent.parent) world.tally.add("forks of forks");
}

function planSwitch(target: Session): Move {
  return isShown(target) ? NO_MOVE : planMove(target, target.inFiles);
}

function noteSwitch(world: World, target: Session, { takesOut, putsIn }: Move): void {
  const { checkout } = target;
  checkout.applied = [...without(checkout.applied, takesOut), ...putsIn];
  checkout.shown.set(rootOf(target), target);
  world.focus(target);
}

export async function playSwitch(world: World, target: Session, choices: Choices): Promise<void> {
  await finishFamily(world, target);
  const { onConflict, keepUnknown } = choices;
  const plan = planSwitch(target);
  const done = await judge(world, {
    name: "switch",
    checkout: target.checkout,
    ...plan,
    choices,
    run(workspace) {
      const report = switchSession(workspace, target.id, { onConflict, keepUnknown });
      if (report.movesFiles || plan.legs.length === 0) return report;
      // Leaving an unrelated session is never refused. If the files cannot move, that is judged as a refusal is.
      if (report.isComplete) throw new Violation("a switch left the files, unsaid", "");
      noteSwitch(world, target, NO_MOVE);
      throw new UserError("conflict", report.notes.join(" "), "");
    },
  });
  if (done) noteSwitch(world, target, plan);
}

function descendsFrom(session: Session | undefined, ancestor: Session): boolean {
  return session !== undefined && (session === ancestor || descendsFrom(session.parent, ancestor));
}

function withMerged(turns: readonly Turn[]): Turn[] {
  return turns.flatMap((turn) => [...withMerged(turn.merged ?? []), turn]);
}

/** A turn's own changes, and the user's edits in its session before and during it, unless the target had those anyway. */
function broughtWith(turn: Turn, target: Session, earlier: readonly Change[]): Change[] {
  const isElsewhere = turn.checkout !== target.checkout;
  const isUsers = (write?: Write) =>
    write?.by === "hand" && write.doubtedBy.size === 0 && write.madeIn.includes(turn.session) && !turn.excuse;
  // A line that took the place of a turn's own cannot be moved apart from it.
  const isOnTop = ({ cell }: CellChange) => [...earlier, ...changesOf(turn)].some((change) => change.cell === cell);
  const before = turn.gap.flatMap(({ change, write, isPlain }): Change[] => {
    if (!isElsewhere && (!write || isPlain) && !earlier.some(({ cell }) => cell === change.cell)) return [];
    if (turn.checkout.isTeammates) return [];
    const isSure = isElsewhere && isPlain && isUsers(write);
    return [{ ...change, isDue: isSure, isSure }];
  });
  const during = turn.writes.flatMap((write): Change[] => {
    const isSure = !write.doubtedBy.has(turn);
    if (isOwn(write, turn)) return write.changes.map((change) => ({ ...change, isDue: !write.isHidden, isSure }));
    const isLeft = !isElsewhere || (write.by === "git" && write.turn === turn);
    if (isSure && isLeft && !write.changes.some(isOnTop)) return [];
    const isDue = isSure && isElsewhere && isUsers(write);
    return write.changes.map((change) => ({ ...change, isDue, isSure: isDue }));
  });
  return [...before, ...during];
}

/** A file that the two sides call by different names. A merge follows it, or asks. */
function renamedPaths(files: Files, changes: readonly Change[]): Set<string> {
  const places = [...files, ...changes.flatMap(({ cell, from, to }) => [[cell, from] as const, [cell, to] as const])];
  const byMark = Map.groupBy(places, ([, mark]) => mark);
  const moved = [...byMark].filter(([mark, found]) => mark && new Set(found.map(([cell]) => cell)).size > 1);
  const followed = moved.filter(
    ([mark]) => !changes.some(({ cell, from }) => from === mark && files.get(cell) === mark),
  );
  return new Set(followed.flatMap(([, found]) => found.map(([cell]) => pathOf(cell))));
}

export async function playMerge(world: World, source: Session, step: Extract<Step, { do: "merge" }>): Promise<void> {
  const target = step.intoRoot ? rootOf(source) : source.parent;
  if (!target || target === source) return;
  await finishFamily(world, source);
  if (step.twice) await playSwitch(world, target, { onConflict: "merge" });
  const { checkout } = target;
  const switching = planSwitch(target);
  const afterSwitch = predict(checkout.files, switching.legs);
  // A turn that the target had and undid stays undone, unless a fork has revived it since.
  const revivals = ({ revived = [] }: Session, turn: Turn) => revived.filter((it) => it === turn).length;
  const isRevived = (turn: Turn) => revivals(source, turn) > revivals(target, turn);
  const lacking = without(source.turns, withMerged(target.turns)).filter(
    (turn) => !descendsFrom(target, turn.session) || isRevived(turn),
  );
  const keptByTarget = lacking.filter((turn) => isRevived(turn) && target.inFiles.includes(turn));
  const changes: Change[] = [];
  // The turns whose files the fork kept are in the gap before one of its own.
  const kept = without(without(source.inFiles, source.turns), target.inFiles).flatMap((turn) => changesOf(turn));
  for (const turn of without(lacking, keptByTarget)) changes.push(...broughtWith(turn, target, [...kept, ...changes]));
  const renamed = renamedPaths(afterSwitch.files, changes);
  const brought = changes.map((change) => (renamed.has(pathOf(change.cell)) ? { ...change, isSure: false } : change));
  const isTwice = step.twice && isShown(target) && lacking.length > 0;
  const elsewhere = isTwice ? await mergeInAnotherClone(world, source, target) : undefined;
  const done = await judge(world, {
    name: "merge",
    checkout,
    legs: [...switching.legs, { changes: brought.map((change) => ({ ...change, isBrought: true })) }],
    loose: renamed,
    choices: { onConflict: "merge", recover: step.recover && isShown(target) },
    takesOut: switching.takesOut,
    mustRefuse: lacking.length === 0 ? "nothing is new" : undefined,
    run: (workspace) => merge(workspace, { fork: source.id, into: target.id }),
  });
  if (elsewhere) {
    const changes = differences(checkout.files, elsewhere.files);
    if (changes.length > 0 || elsewhere.wasRefused !== !done)
      throw new Violation("a merge differs between clones", showChanges(changes) || "one was refused");
    world.tally.add("merges repeated in another clone");
  }
  if (!done) return;
  const named = done.report.turns.map(({ turnId }) => turnId);
  if (`${named}` !== `${lacking.map(({ id }) => id)}`)
    throw new Violation("merge named other turns", `${done.report.turns.map(({ number }) => number)}`);
  if (lacking.some(isRevived)) world.tally.add("merges of revived turns");
  if (lacking.some(({ session }) => session !== source)) world.tally.add("merges of inherited turns");

  const start = afterSwitch.files;
  const unsure = new Set([...afterSwitch.collisions, ...afterSwitch.doubts]);
  const writes = Array.from(
    Map.groupBy(differences(start, checkout.files), ({ cell }) => pathOf(cell)),
    ([path, changes]): Write => ({ path, changes, by: "turn", doubtedBy: new Set(), madeIn: [] }),
  );
  noteSwitch(world, target, switching);
  target.inFiles.push(...without(lacking, target.inFiles).filter((turn) => checkout.applied.includes(turn)));
  const turn = await addCommandTurn(world, target, start, writes);
  turn.merged = lacking;
  for (const merged of lacking) merged.wasMerged = true;
  // Where the switch had no one right result, nor is it known what the merge began with.
  for (const path of unsure) {
    const touched = [...afterSwitch.changes, ...brought].filter(({ cell }) => pathOf(cell) === path);
    turn.writes.push({ path, changes: touched, by: "mendcode", doubtedBy: new Set([turn]), madeIn: [] });
  }
  for (const write of turn.writes) {
    if (!unsure.has(write.path)) continue;
    write.doubtedBy.add(turn);
    allowBlame(world, write, turn);
  }
}
