import { expect, test } from "bun:test";
import { AgainstHead, Inseparable, type State } from "../../../core/changes/against-head";

/** A letter is a line. A version is `TURN:LINES`, or without a turn the user's. Turn 9 is a review. */
function state(version: string): State {
  const [lines, turn] = version.split(":").reverse();
  return { id: lines, read: () => Buffer.from(lines.replace(/./g, "$&\n")), turn: turn ? Number(turn) : undefined };
}

function against(history: string, head: string, isOpen = head === history.split(" ")[0]) {
  const [first, ...later] = history.split(" ").map(state);
  const text = new AgainstHead([first, ...later], state(head));
  const facts = { isRevert: (turn: number) => turn === 9, isOpen: () => isOpen };
  text.judge(facts);
  const commit = (...turns: number[]) => {
    try {
      text.take(new Set(turns), facts);
      return text.plannedText().toString().replaceAll("\n", "");
    } catch (error) {
      if (!(error instanceof Inseparable)) throw error;
      return `needs ${error.needs.join() || "others"}`;
    }
  };
  return { text, commit };
}

test.each([
  ["beside the user's line", "abHc 1:abHXc", "abc", [1], "abXc"],
  ["beside a line that the user has changed", "aHc 1:aHXc", "abc", [1], "abXc"],
  ["a line that is elsewhere in the file too, once", "LaHc 1:LaHLc", "LabLc", [1], "LabLc"],
  ["a turn's own version", "abc 1:aXc 2:aYc", "abc", [1], "aXc"],
  ["a later turn's removal", "ab 1:aXYb 2:aXb", "ab", [1, 2], "aXb"],
  ["or putting back", "abc 1:aXcY 2:abcY", "abc", [1, 2], "abcY"],
  ["but not before its time", "abc 1:aXcY 2:abcY", "abc", [1], "aXcY"],
  ["a later turn beside an earlier one's deletion", "abcd 1:abd 2:aXd", "abcd", [2], "aXcd"],
  ["an earlier turn after a later one", "a 1:aX 2:aXY", "aY", [1], "aXY"],
  ["not a line that the user deleted", "ab 1:aXKYb aXYb", "ab", [1], "aXYb"],
  ["or put back", "abcde 1:XbcdY Xbcde", "abcde", [1], "Xbcde"],
  ["or what a turn had in its place", "abc 1:aXcY acY", "abc", [1], "abcY"],
  ["or put back beside a new line", "abc 1:aXc abHc", "abc", [1], "abc"],
  ["or deleted beside a changed one", "abc 1:aXbc aHc", "abc", [1], "abc"],
  ["but one that the user rewrote", "abc 1:aXc aHc", "abc", [1], "aXc"],
  ["and one that was stashed and popped", "abc 1:aXc abc 2:abcY aXcY", "abc", [1, 2], "aXcY"],
  ["not what a review dropped of two turns", "abc 1:KabXc 2:KabYc 9:Kabc", "abc", [1], "Kabc"],
  ["what a review edited, as edited", "abc 1:aXc 9:aEc", "abc", [1], "aEc"],
  ["not a chain that is committed", "abc 1:aXc 2:aYc 3:aZc", "aYc", [1], "aYc"],
  ["a rewrite needs its chain", "abc 1:aXc 2:aXcW 3:aYcW 4:aZcW", "abc", [4], "needs 1,3"],
  ["and so does a line in the midst of another turn's", "a 1:aXZ 2:aXYZ", "a", [2], "needs 1"],
  ["or the user's line", "aHc 1:aXc", "abc", [1], "needs others"],
])("commits %s", (_, history, head, turns, expected) => expect(against(history, head).commit(...turns)).toBe(expected));

test("with no hand edits, commits end at the files, and one by one they are the turns' own versions", () => {
  let seed = 7;
  const below = (limit: number) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return (seed >>> 8) % limit;
  };
  // Few kinds of line, so that many are equal.
  const lines = (count: number) => Array.from({ length: count }, () => "abcdefghijkl}}}___"[below(18)]).join("");
  let wrong = 0;
  for (let round = 0; round < 2000; round++) {
    const versions = [lines(14)];
    for (let turn = 1; turn <= 4; turn++) {
      const [last, at] = [versions[turn - 1], below(versions[turn - 1].length + 1)];
      versions.push(last.slice(0, at) + lines(below(4)) + last.slice(at + below(3)));
    }
    const history = versions.map((version, turn) => (turn ? `${turn}:${version}` : version)).join(" ");
    expect(against(history, versions[0]).commit(1, 2, 3, 4), history).toBe(versions[4]);
    const { commit } = against(history, versions[0]);
    expect(
      [1, 2, 3, 4].map((turn) => commit(turn)),
      history,
    ).toEqual(versions.slice(1));
    const head = against(history, versions[0]).commit(1 + below(4));
    if (!head.startsWith("needs") && against(history, head).commit(1, 2, 3, 4) !== versions[4]) wrong++;
  }
  // After a commit out of order, HEAD is no version that was recorded, and equal lines may be taken for each other.
  expect(wrong).toBeLessThan(10);
});
