import { UserError, unlessUserError } from "../base/errors";
import { pickOne } from "../base/pick";
import { liveTurns, type TurnRecord } from "../model/state";
import type { Journal } from "./journal";

/** Turns by number, undone ones included. A fork has gaps where its parent's undone turns were. */
export function* turnsBetween(journal: Journal, first: number, last: number): Generator<TurnRecord> {
  const step = first <= last ? 1 : -1;
  for (let number = first; number !== last + step; number += step) {
    const turn = number >= 1 ? journal.turn(number) : undefined;
    if (turn) yield turn;
  }
}

export function allTurns(journal: Journal): TurnRecord[] {
  return [...turnsBetween(journal, 0, journal.state.nextNumber - 1)];
}

/** By number, label, or a prefix of its id or commit. With no name, or `last`, the newest live turn. */
export function findTurn(journal: Journal, name: string | undefined): TurnRecord {
  const hint = "Run `mendcode timeline` to see the turns.";
  const number = name === undefined ? journal.state.last : /^[1-9]\d{0,8}$/.test(name) ? Number(name) : 0;
  const numbered = number > 0 ? journal.turn(number) : undefined;
  if (numbered) return numbered;
  if (name === undefined) throw new UserError("not_found", "This session has no live turn.", hint);
  if (number === journal.state.running?.number)
    throw new UserError("busy", `Turn ${number} is still running.`, "Wait for it to end.");
  const turns = allTurns(journal);
  const labelled = turns.filter(({ label }) => label === name);
  const isPrefix = ({ turnId, spans }: TurnRecord) =>
    name.length >= 4 && (turnId.startsWith(name) || spans[0].commit.startsWith(name));
  const matches = labelled.length > 0 ? labelled : turns.filter(isPrefix);
  const match = pickOne(matches, { name, kind: "turns", nameOf: ({ number }) => number, listed: 20 });
  if (match) return match;
  if (name === "last") return findTurn(journal, undefined);
  throw new UserError("not_found", `This session has no turn "${name}".`, hint);
}

/** False for one turn's name. A label wins, whatever it looks like. */
export function isRange(journal: Journal, name: string | undefined): name is string {
  return name?.includes("..") === true && !allTurns(journal).some(({ label }) => label === name);
}

/** The newest turn that was built on this one, or itself. */
function endOfLine(journal: Journal, first: TurnRecord): TurnRecord {
  const line = new Set([first.number]);
  let end = first;
  for (const turn of turnsBetween(journal, first.number, journal.state.nextNumber - 1)) {
    if (!line.has(turn.previous)) continue;
    line.add(turn.number);
    end = turn;
  }
  return end;
}

/**
 * One turn, or `A..B` with both ends, oldest first. A range is the turns that led to its end, so it has undone ones only
 * if that end is undone. Without an end it reaches the newest live turn, or from an undone one the end of its line.
 */
export function findTurns(journal: Journal, name: string | undefined): [TurnRecord, ...TurnRecord[]] {
  if (!isRange(journal, name)) return [findTurn(journal, name)];
  const [from, to] = [name.slice(0, name.indexOf("..")), name.slice(name.indexOf("..") + 2)];
  const first = from ? findTurn(journal, from) : undefined;
  const last = !to && first?.undone ? endOfLine(journal, first) : findTurn(journal, to || undefined);
  const turns: TurnRecord[] = [];
  for (const turn of liveTurns(journal, last.number)) {
    if (turn.number < (first?.number ?? 0)) break;
    turns.push(turn);
  }
  const [oldest, ...later] = turns.reverse();
  if (oldest) return [oldest, ...later];
  throw new UserError("invalid_input", `The range ${name} ends before it begins.`, "Name the older turn first.");
}

export function namesTurns(journal: Journal, name: string): boolean {
  return unlessUserError(() => findTurns(journal, name)) !== undefined;
}

export function nameTurns(numbers: readonly number[]): string {
  if (numbers.length === 1) return `turn ${numbers[0]}`;
  const isRun = numbers.length > 2 && Number(numbers.at(-1)) - Number(numbers[0]) === numbers.length - 1;
  return `turns ${isRun ? `${numbers[0]} to ${numbers.at(-1)}` : numbers.join(", ")}`;
}
