import { describe, expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { IS_PRIVATE, Sandbox } from "../../support/sandbox";
import { liveNumbers, refusedUnchanged } from "../../support/scenarios/history";
import { Forked, forked, PLACES } from "../../support/scenarios/merging";

describe.each([...PLACES])("from a fork in %s", (place) => {
  test("a merge is a turn with two parents, and --dry-run only shows it", () => {
    using family = forked(place);
    const { repo, parent, fork } = family;
    family.inParent("echo parent > p");
    family.inFork("echo fork > n");
    const observe = () => [repo.state(), repo.git("for-each-ref")];
    const before = observe();
    const { patch, files } = family.merge("--dry-run");
    expect([patch, files]).toEqual([expect.stringContaining("+fork"), { restored: ["n"], removed: [], skipped: [] }]);
    expect(observe()).toEqual(before);
    const tips = repo.git("rev-parse", `mendcode/sessions/${parent}`, `mendcode/sessions/${fork}`);
    expect(family.merge()).toMatchObject({ session: parent, source: fork, turn: 3, turns: [2], digested: 1 });
    expect(repo.git("rev-parse", `mendcode/sessions/${parent}^@`)).toBe(tips);
    expect(repo.json("timeline")).toMatchObject({ session: parent, turns: [{}, {}, { number: 3, kind: "merge" }] });
  });

  test("a second merge brings only what is new", () => {
    using family = forked(place);
    const { repo, fork } = family;
    family.inFork("echo 1 | tee n dropped");
    family.merge();
    expect(refusedUnchanged(repo, "merge", fork).code).toBe("nothing_new");
    family.inParent("rm dropped");
    family.inFork("echo 2 > n");
    expect(family.merge().turns).toEqual([3]);
    expect([repo.read("n"), repo.exists("dropped")]).toEqual(["2\n", false]);
  });

  test("undo makes the work mergeable again, and revert takes it out for good", () => {
    using family = forked(place);
    const { repo, fork } = family;
    family.inFork("echo 1 > n");
    family.merge();
    repo.json("undo");
    expect(repo.exists("n")).toBe(false);
    const { turn } = family.merge();
    expect(repo.read("n")).toBe("1\n");
    repo.json("revert", String(turn));
    expect([repo.exists("n"), repo.refusal("merge", fork).code]).toEqual([false, "nothing_new"]);
  });

  test("turns that either side has undone stay out", () => {
    using family = forked(place);
    const { repo, parent, directory } = family;
    family.inFork("echo 1 > kept");
    family.inFork("echo 2 > undone");
    repo.json("-C", directory, "undo");
    repo.json("switch", parent);
    repo.json("undo", "1");
    expect(family.merge().turns).toEqual([2]);
    expect(Object.keys(repo.state())).toEqual(["kept"]);
  });

  test("a fork's undo of an inherited turn is not its own work", () => {
    using family = forked(place);
    family.repo.json("-C", family.directory, "undo");
    family.inFork("echo 1 > n");
    family.merge();
    expect(Object.keys(family.repo.state()).sort()).toEqual(["begun.txt", "n"]);
  });

  test("--context-only leaves the files for a later merge, which does not tell the model twice", () => {
    using family = forked(place);
    const { repo, parent, fork } = family;
    family.inFork("echo 1 > n");
    const before = repo.state();
    expect(family.merge("--context-only").digested).toBe(1);
    expect([repo.state(), liveNumbers(repo, parent)]).toEqual([before, [1]]);
    expect(refusedUnchanged(repo, "merge", fork, "--context-only").code).toBe("nothing_new");
    expect([family.merge().digested, repo.read("n")]).toEqual([0, "1\n"]);
  });
});

test("calls that the fork has taken back with undo --part stay out", () => {
  using family = forked("place");
  const { repo } = family;
  const agent = new HookSession(repo);
  agent.prompt("Two calls");
  agent.write({ a: "a\n" });
  agent.write({ b: "b\n" });
  agent.stop();
  expect(repo.json("undo", "--part", "2").session).toBe(family.fork);
  family.merge();
  expect([repo.exists("a"), repo.exists("b")]).toEqual([true, false]);
});

function withForkOfFork() {
  const family = forked("a worktree");
  const { repo } = family;
  family.inFork("echo middle > middle");
  const inner = repo.json("-C", family.directory, "fork", "--worktree", "../inner");
  repo.json("-C", inner.directory, "run", "--", "sh", "-c", "echo inner > inner");
  return Object.assign(family, { inner: inner.session as string });
}

test("--into also brings the turns that a fork inherited and the target never had", () => {
  using family = withForkOfFork();
  const { repo, parent, inner } = family;
  expect(repo.json("merge", inner, "--into", parent).turns).toEqual([2, 3]);
  expect([repo.read("inner"), repo.read("middle")]).toEqual(["inner\n", "middle\n"]);
  expect(refusedUnchanged(repo, "merge", family.fork).code).toBe("nothing_new");
});

test("files are merged in the target's worktree, and count as merged once passed on", () => {
  using family = withForkOfFork();
  const { repo, parent, inner, directory } = family;
  expect(repo.json("merge", inner).directory).toBe(directory);
  expect([repo.exists("inner"), repo.exists(`${directory}/inner`)]).toEqual([false, true]);
  family.merge();
  expect([repo.exists("inner"), repo.refusal("merge", inner, "--into", parent).code]).toEqual([true, "nothing_new"]);
});

test.skipIf(IS_PRIVATE)("a fork outlives its parent, and merges into the rest of its family", () => {
  using family = withForkOfFork();
  const { repo, parent, fork, inner } = family;
  repo.sh(
    `for kind in journal sessions; do git update-ref -d refs/mendcode/$kind/${fork}; done; git gc -q --prune=now`,
  );
  expect(liveNumbers(repo, inner)).toEqual([1, 2, 3]);
  expect(refusedUnchanged(repo, "merge", inner).hint).toContain("--into");
  repo.json("merge", inner, "--into", parent);
  expect(repo.read("inner")).toBe("inner\n");
});

test("a source that is no fork, has nothing new or is busy, and a wrong target, are each named as such", () => {
  using family = forked("a worktree");
  const { repo, parent, fork, directory } = family;
  const refusal = (...args: string[]) => refusedUnchanged(repo, "merge", ...args);
  expect(refusal(parent).message).toContain("is not a fork");
  expect(refusal().message).toMatch(new RegExp(`^No fork of session ".+" \\(${parent}\\) has a new turn to merge.$`));
  expect(refusal(fork).code).toBe("nothing_new");
  family.inFork("echo 1 > n");
  expect(refusal(fork, "--into", fork).message).toContain("is the fork itself");
  const stranger = repo.turn("Unrelated", "true", "--new").session;
  expect(refusal(fork, "--into", stranger).message).toContain("not of the fork's family");
  expect(refusal().message).toMatch(new RegExp(`^Session ".+" \\(${stranger}\\) has no fork to merge.$`));
  repo.json("-C", directory, "turn", "begin", "-m", "At work");
  expect(refusal(fork)).toMatchObject({ code: "busy", message: expect.stringContaining(fork) });
});

test("a read-only fork brings its conversation and no files", () => {
  using family = forked("place");
  const { repo } = family;
  const { session } = repo.json("fork", "--read-only");
  const agent = new HookSession(repo);
  agent.prompt("Why?");
  agent.stop();
  expect(repo.json("merge", session)).toMatchObject({ contextOnly: true, digested: 1 });
  expect(liveNumbers(repo, family.fork)).toEqual([1]);
});

test.each(["sha1", "sha256"])(
  "with %s, merging goes on after a purge and git gc, and doctor finds no fault",
  (hash) => {
    const repo = new Sandbox();
    repo.sh(`git init -q --object-format=${hash}; echo hunter2 > secret; git commit -q --allow-empty -m Start`);
    using family = new Forked(repo, "a worktree");
    family.inFork("echo 1 > n");
    family.inParent("echo parent > p");
    family.merge();
    repo.sh("rm secret ../fork/secret");
    repo.json("purge", "secret", "--yes");
    repo.git("gc", "--quiet", "--prune=now");
    expect(repo.git("rev-list", "--all", "--objects")).not.toContain("secret");
    family.inFork("echo 2 > n");
    expect(family.merge().turns).toEqual([3]);
    expect([repo.read("n"), repo.run("doctor").exitCode, repo.fsck()]).toEqual(["2\n", 0, ""]);
    repo.json("undo", "3");
    expect(family.merge().turns).toEqual([2, 3]);
    expect(repo.read("n")).toBe("2\n");
  },
);
