/** What must hold around a permission question, whichever agent asks it. */
import { expect } from "bun:test";
import type { Sandbox } from "../support/sandbox";

const LINES = "1\n2\n3\n4\n5\n6\n7\n8\n";
export const ASKED = "echo agent >> shared.txt; echo made > made.txt # ask";

export function prepare(repo: Sandbox): void {
  repo.write({ "shared.txt": LINES, "other.txt": "other\n" });
  repo.sh("rm -f mine.txt");
}

export function editByHand(repo: Sandbox): void {
  repo.write({ "shared.txt": `user\n${LINES}`, "other.txt": "edited\n", "mine.txt": "mine\n" });
}

/** Undoes a turn that wrote `first.txt`, and then asked about `ASKED` while the user did `editByHand`. */
export function expectEditsToSurviveUndo(repo: Sandbox, wasApproved: boolean): void {
  expect(repo.read("shared.txt")).toBe(`user\n${LINES}${wasApproved ? "agent\n" : ""}`);
  expect(repo.json("undo")).toMatchObject({
    complete: true,
    files: wasApproved
      ? { removed: ["first.txt", "made.txt"], restored: ["shared.txt"] }
      : { removed: ["first.txt"], restored: [] },
  });
  const left = ["shared.txt", "other.txt", "mine.txt"].map((path) => repo.read(path));
  expect(left).toEqual([`user\n${LINES}`, "edited\n", "mine\n"]);
}

export const WRITTEN = ["w1.txt", "w2.txt", "w3.txt", "w4.txt"];
/** Neither can end before the other has begun. The second fails after it has written. */
export const OVERLAPPING = [
  "touch c1.txt; until test -e c2.txt; do sleep 0.05; done; echo late > c3.txt",
  "touch c2.txt; until test -e c1.txt; do sleep 0.05; done; exit 1",
];

export function expectParallelWorkUndone(repo: Sandbox): void {
  const files = { removed: ["c1.txt", "c2.txt", "c3.txt", ...WRITTEN], restored: [], skipped: [] };
  expect(repo.json("undo")).toMatchObject({ complete: true, files });
  expect(repo.git("status", "--short")).toBe("");
}
