import { afterAll, expect, test } from "bun:test";
import { counting, outcome, turnWithoutSnapshot } from "../../support/scenarios/replay";

const TURNS = 16;
const shared = counting(TURNS);
afterAll(() => shared[Symbol.dispose]());

test.each([1, 2, 7, 9, 16])("turn %d of 16 is found in logarithmic steps", (culprit) => {
  const found = outcome(shared, "bisect", "--exec", `test $(cat n) -lt ${culprit}`);
  expect(found).toMatchObject({ status: 1, firstFailure: culprit, prompt: `Count to ${culprit}`, failedBefore: false });
  expect(found.steps.length).toBeLessThanOrEqual(Math.log2(TURNS) + 2);
});

test("if the newest turn passes, there is nothing to find", () => {
  const found = outcome(shared, "bisect", "--setup", "touch dep", "--exec", "test -e dep");
  expect(found).toMatchObject({ status: 0, firstFailure: null, steps: [{ number: TURNS }] });
});

test("a failed set-up, or a command that can test nothing, is no pass", () => {
  for (const flags of [
    ["--exec", "exit 125"],
    ["--exec", "true", "--setup", "false"],
  ])
    expect(outcome(shared, "bisect", ...flags)).toMatchObject({ status: 1, firstFailure: null });
  expect(shared.run("bisect").exitCode).toBe(2);
});

test("a command that never passes blames no prompt, and is pointed to --setup", () => {
  const { stdout, stderr } = shared.run("bisect", "--exec", "test -e node_modules");
  expect(stdout).toEndWith("\n\nIt already fails on the files with which turn 1 began.\n");
  expect(stderr).toContain("--setup");
  expect(shared.run("bisect", "--exec", "false", "--setup", "true").stderr).toBe("");
});

test("turns that cannot be tested are named as suspects", () => {
  const check = "case $(cat n) in 5|6) exit 125;; esac; test $(cat n) -lt 5";
  const { stdout } = shared.run("bisect", "--exec", check);
  expect(stdout).toEndWith("turn 7: Count to 7\nThe cause may lie in turns 5, 6, which could not be tested.\n");
});

test("a turn is not blamed for what was broken when it began", () => {
  using repo = counting(1);
  turnWithoutSnapshot(repo, "Unseen", "echo broken > n");
  repo.turn("Innocent", "touch other");
  const found = outcome(repo, "bisect", "--exec", "! grep broken n");
  expect(found).toMatchObject({ firstFailure: 3, failedBefore: true, untested: [2] });
});
