import { expect } from "bun:test";
import type { Sandbox } from "../sandbox";

/** Fifty numbered lines, with some replaced. */
export function lines(edits: Record<number, string> = {}): string {
  return Array.from({ length: 50 }, (_, at) => `${edits[at + 1] ?? `line ${at + 1}`}\n`).join("");
}

/** Records turns `Turn 1`, `Turn 2`, …, each of which writes its number to `n.txt`. Returns the session. */
export function countTo(repo: Sandbox, last: number): string {
  const turns = Array.from({ length: last }, (_, at) => repo.turn(`Turn ${at + 1}`, `echo ${at + 1} > n.txt`));
  return turns[0]?.session ?? "";
}

export function liveNumbers(repo: Sandbox, ...flags: string[]): number[] {
  const turns: { number: number; reverted: boolean }[] = repo.json("timeline", ...flags).turns;
  return turns.filter(({ reverted }) => !reverted).map(({ number }) => number);
}

/** The error of a command that has to be refused, and to leave the files and our refs as they were. */
export function refusedUnchanged(repo: Sandbox, ...args: string[]) {
  const observe = () => [repo.state(), repo.git("for-each-ref")];
  const before = observe();
  const error = repo.refusal(...args);
  expect(observe()).toEqual(before);
  return error;
}

/** Records a turn, and checks that undo and redo give exactly the files from before and after it. */
export function expectRoundTrip(repo: Sandbox, script: string): void {
  const before = repo.state();
  repo.turn("Work", script);
  const after = repo.state();
  expect(after).not.toEqual(before);
  repo.json("undo");
  expect(repo.state()).toEqual(before);
  repo.json("redo");
  expect(repo.state()).toEqual(after);
}
