import { expect, test } from "bun:test";
import { findTurns } from "../../../core/store/find-turn";

/** Turns 2 and 3 were undone before turn 4 began. */
function session(labels: Record<number, string> = {}) {
  const turns = [0, 1, 2, 1, 4].map((previous, at) => ({
    number: at + 1,
    previous,
    undone: at === 1 || at === 2,
    label: labels[at + 1],
    turnId: `id-${at}`,
    spans: [{ commit: "" }],
  }));
  return { state: { last: 5, nextNumber: 6 }, turn: (number: number) => turns[number - 1] } as never;
}

test.each([
  ["last", {}, [5]],
  ["last", { 1: "last" }, [1]],
  ["3", {}, [3]],
  ["..", {}, [1, 4, 5]],
  ["1..4", {}, [1, 4]],
  ["4..", {}, [4, 5]],
  ["..last", {}, [1, 4, 5]],
  ["1..3", {}, [1, 2, 3]],
  ["2..", {}, [2, 3]],
  ["good..", { 4: "good" }, [4, 5]],
  ["a..b", { 2: "a..b" }, [2]],
])("%s, with the labels %j, is the turns %j", (name, labels, numbers) => {
  expect(findTurns(session(labels), name).map(({ number }) => number)).toEqual(numbers);
});

test.each([
  ["5..4", "ends before it begins"],
  ["1..9", 'no turn "9"'],
  ["1...4", 'no turn ".4"'],
])("%s is refused", (name, message) => expect(() => findTurns(session(), name)).toThrow(message));
