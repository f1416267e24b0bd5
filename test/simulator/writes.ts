/** Notes who really made each change, and which changes no recorder could tell apart. `docs/safety.md` lists those. */
import { statSync } from "node:fs";
import { dirname } from "node:path";
import { differences, pathOf, readFiles, showChanges } from "./files";
import type { Change } from "./oracle";
import type { Call, Checkout, Session, Turn, World, Write } from "./world";

export interface Writer {
  by: Write["by"];
  turn?: Turn;
  call?: Call;
}

/** How strongly something points to a writer. A file that a tool names beats a shell call. */
const Claim = { none: 0, anywhere: 1, named: 2 };

function claimOfCall({ names }: Call, path: string): number {
  if (names === undefined) return Claim.anywhere;
  return names === path ? Claim.named : Claim.none;
}

function claimOfWriter({ by, turn, call }: Writer, path: string): number {
  if (call) return claimOfCall(call, path);
  if (by === "mendcode") return Claim.named;
  return turn?.isManual ? Claim.anywhere : Claim.none;
}

function claimOfTurn({ calls, justNamed, isManual }: Turn, path: string): number {
  const running = calls.filter(({ state }) => state === "running" || state === "done");
  return Math.max(
    justNamed.has(path) ? Claim.named : Claim.none,
    isManual ? Claim.anywhere : Claim.none,
    ...running.map((call) => claimOfCall(call, path)),
  );
}

export function isOwn({ by, turn }: Write, owner: Turn): boolean {
  return turn === owner && (by === "turn" || by === "background");
}

export function doubt(world: World, write: Write, turn: Turn | undefined): void {
  if (!turn) return;
  write.doubtedBy.add(turn);
  allowBlame(world, write, turn);
}

export function allowBlame({ writers }: World, { changes }: Write, { id }: Turn): void {
  for (const { to } of changes) if (to) writers.set(to, (writers.get(to) ?? new Set()).add(id));
}

function weighClaims(world: World, checkout: Checkout, write: Write, writer: Writer): void {
  const { path } = write;
  const toBeat = Math.max(claimOfWriter(writer, path), Claim.anywhere);
  for (const turn of world.runningIn(checkout)) {
    const isWritersTurn = turn === writer.turn && writer.by !== "background";
    if (isWritersTurn) continue;
    if (claimOfTurn(turn, path) >= toBeat) {
      doubt(world, write, turn);
      doubt(world, write, writer.turn);
      write.isHidden ||= claimOfTurn(turn, path) > toBeat;
    }
    for (const call of turn.calls) {
      if (call.state === "running" || call.state === "done" || claimOfCall(call, path) < toBeat) continue;
      call.waitedThrough.push(write);
      // Whether that call ever ran may be learnt only after the writer's turn has ended.
      doubt(world, write, writer.turn);
      write.isHidden ||= claimOfCall(call, path) > toBeat;
    }
  }
  // Two writes to one file between two looks are seen as one.
  for (const earlier of checkout.unseen) {
    if (earlier.path !== path || earlier.turn === writer.turn || writer.by === "mendcode") continue;
    for (const turn of [earlier.turn, writer.turn, ...earlier.doubtedBy, ...write.doubtedBy]) {
      doubt(world, earlier, turn);
      doubt(world, write, turn);
    }
  }
}

/** When a path last changed. Of a deleted file, only the time of the nearest folder is left. */
function changeTime(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? changeTime(dirname(path));
}

/**
 * Only its time shows that a change was made while a call waited. That is lost if the call, before any snapshot,
 * writes the same content again, as an autostash does, or adds a file to the folder of a deleted one.
 */
export function doubtRestamped(world: World, checkout: Checkout): void {
  for (const turn of world.runningIn(checkout)) {
    for (const { waitedThrough, startedAt } of turn.calls.filter(({ state }) => state === "done")) {
      const unseen = waitedThrough.filter((write) => checkout.unseen.includes(write));
      for (const write of unseen)
        if (changeTime(`${checkout.root}/${write.path}`) >= startedAt) doubt(world, write, turn);
    }
  }
}

/** The turns that are running in a checkout, or have a call still to report. */
export function witnesses(world: World, checkout: Checkout): [Session, Turn][] {
  return world.sessions.flatMap((session): [Session, Turn][] => {
    const turn = session.running ?? session.lingering;
    return turn?.checkout === checkout ? [[session, turn]] : [];
  });
}

/** Reads the checkout, and puts down all that has changed to `writer`. */
export function noteWrites(world: World, checkout: Checkout, writer: Writer): Write[] {
  const after = readFiles(checkout.root);
  const changed = differences(checkout.files, after);
  const moved = new Set(checkout.files.values());
  checkout.files = after;
  if (changed.length > 0) world.log(`    ${writer.by}: ${showChanges(changed)}`);
  return Array.from(
    Map.groupBy(changed, ({ cell }) => pathOf(cell)),
    ([path, changes]) => {
      const madeIn = [...checkout.shown.values()];
      const write: Write = { path, changes, by: writer.by, turn: writer.turn, doubtedBy: new Set(), madeIn };
      const written = { ...write, changes: changes.filter(({ to }) => to && !moved.has(to)) };
      if (writer.turn && isOwn(write, writer.turn)) allowBlame(world, written, writer.turn);
      if (writer.by === "background") doubt(world, write, writer.turn);
      weighClaims(world, checkout, write, writer);
      for (const [session, turn] of witnesses(world, checkout)) {
        turn.writes.push(write);
        const outlivesCall = session.background || session.lingering;
        if (outlivesCall && !(writer.call && writer.turn === session.running)) {
          turn.excuse = "a command outlived its call";
          write.mayBeBackground = true;
        }
        if (session.lingering && turn === writer.turn) doubt(world, write, turn);
      }
      for (const { to } of changes) if (to) checkout.onOtherBranch.delete(to);
      checkout.writes.push(write);
      writer.call?.wrote.push(write);
      checkout.unseen.push(write);
      return write;
    },
  );
}

/**
 * The turn's own changes, and those that could be taken for its own. What came out of a stash while it ran counts too,
 * if the turn that made the stash is `among` those that are moved with it.
 */
export function changesOf(turn: Turn, among: readonly Turn[] = []): Change[] {
  const stashes = turn.writes.flatMap(({ stash }) => stash ?? []);
  const popsOwn = stashes.every(({ by, isPlain }) => by && isPlain && among.includes(by));
  return turn.writes.flatMap((write) => {
    const { stash, laysBare, isOverwrittenUnseen } = write;
    const isOfMoved = stash?.during.some((it) => among.includes(it)) ?? false;
    const isDue = (isOwn(write, turn) || (isOfMoved && popsOwn)) && !write.isHidden;
    const isSure = !write.doubtedBy.has(turn) && (!isOfMoved || popsOwn);
    return isDue || !isSure
      ? write.changes.map((change) => ({ ...change, isDue, isSure, laysBare, isOverwrittenUnseen }))
      : [];
  });
}
