import { expect, test } from "bun:test";
import type { Sandbox } from "../../../support/sandbox";
import { sessionsOf, Team } from "../../../support/scenarios/team";

function forkThatAdds(repo: Sandbox, name: string): string {
  const { session } = repo.json("fork", "--title", `Try ${name}`);
  repo.turn(`Write ${name}`, `echo the line of ${name} > ${name}.txt`);
  return session;
}

/** The root has merged `outer`, which has merged `inner`. The work is committed and on the remote's branch. */
function mergedTwice({ laptop }: Team) {
  const root = laptop.turn("Start", "echo start > start.txt").session;
  const outer = forkThatAdds(laptop, "outer");
  const inner = forkThatAdds(laptop, "inner");
  for (const fork of [inner, outer]) laptop.json("merge", fork);
  laptop.sh("git add -A; git commit -qm Work; git push -q origin main");
  return { root, outer, inner };
}

const ids = ({ sessions }: { sessions: { id: string }[] }) => sessions.map(({ id }) => id);

test("merged forks go with the session and come with it, so blame in a fresh clone names their turns", () => {
  using team = new Team();
  const { laptop } = team;
  const { root, outer, inner } = mergedTwice(team);
  laptop.json("fork", "--worktree");
  expect(laptop.run("push", "--dry-run").stdout).toMatch(/Try inner +merged fork: new.*Would push 3 sessions/s);
  expect(team.remoteRefs()).toBe("");
  expect(laptop.json("push").sessions).toMatchObject([
    { id: root },
    { id: outer, mergedInto: root, status: "new" },
    { id: inner, mergedInto: outer, status: "new" },
  ]);
  for (const name of [root, "Start"]) {
    const reviewer = team.clone();
    expect(ids(reviewer.json("fetch", "origin", name))).toEqual([root, outer, inner]);
    for (const fork of ["inner", "outer"])
      expect(reviewer.run("blame", `${fork}.txt`).stdout).toContain(`Write ${fork}`);
    expect(reviewer.fsck()).toBe("");
  }
});

test("--no-forks leaves them out, and a later push or fetch adds them", () => {
  using team = new Team();
  const { laptop, desktop } = team;
  const { root, outer, inner } = mergedTwice(team);
  expect(ids(laptop.json("push", "--no-forks"))).toEqual([root]);
  expect(ids(desktop.json("fetch", "origin", root))).toEqual([root]);
  expect(ids(laptop.json("push"))).toEqual([root, outer, inner]);
  expect(ids(desktop.json("fetch", "origin", root, "--no-forks"))).toEqual([root]);
  desktop.git("pull", "-q");
  expect(desktop.run("blame", "inner.txt").stdout).toContain("Merge");
  desktop.json("fetch", "origin", root);
  expect(desktop.run("blame", "inner.txt").stdout).toContain("Write inner");
  desktop.json("session", "delete", outer, "--yes");
  expect(desktop.json("fetch", "origin", root).sessions).toMatchObject([{ id: root }, { status: "deleted" }]);
});

test("--no-files holds for the forks too", () => {
  using team = new Team();
  const { laptop } = team;
  laptop.turn("Start", "true");
  laptop.json("fork");
  laptop.turn("Count", "echo $((6000 * 7))-apples > n.txt");
  laptop.json("merge");
  expect(laptop.json("push", "--no-files").sessions).toHaveLength(2);
  expect(team.remoteHolds("42000-apples")).toBe(false);
  laptop.json("push");
  expect(team.remoteHolds("42000-apples")).toBe(true);
});

test("a fork that the scan refuses stays behind with a warning, and so do the forks that it merged", () => {
  using team = new Team();
  const { laptop, desktop } = team;
  const { root, outer } = mergedTwice(team);
  laptop.json("switch", outer);
  laptop.turn("Later", "echo $((6000 * 7))-apples > id_rsa; git add -f id_rsa");
  const { exitCode, stdout, stderr } = laptop.run("push", "origin", root);
  expect([exitCode, team.remoteHolds("42000-apples")]).toEqual([0, false]);
  expect(stdout).toMatch(/merged fork: refused\s+id_rsa/);
  expect(stderr).toContain(`warning: The merged fork ${outer} "Try outer" was left out`);
  desktop.json("fetch");
  expect(sessionsOf(desktop)).toEqual([root]);
  expect(laptop.run("push", "origin", root, outer).exitCode).toBe(1);
  expect(laptop.run("push", "origin", root, "--allow", "id_rsa").stdout).toContain("also holds turn 4, not merged");
});

test("nothing goes with a session that is refused", () => {
  using team = new Team();
  mergedTwice(team);
  team.laptop.turn("Later", "echo key > id_rsa; git add -f id_rsa");
  expect([team.laptop.run("push").exitCode, team.remoteRefs()]).toEqual([1, ""]);
});

test("a deleted fork is named, and blame names the merge", () => {
  using team = new Team();
  const { root, outer } = mergedTwice(team);
  team.laptop.json("session", "delete", outer, "--yes");
  expect(team.laptop.json("push").sessions).toMatchObject([{ id: root, notes: [expect.stringContaining(outer)] }]);
  const reviewer = team.clone();
  reviewer.json("fetch", "origin", root);
  expect(reviewer.run("blame", "outer.txt").stdout).toContain("Merge");
});

test("a fork stays if only its conversation was merged, or its merge is undone", () => {
  using team = new Team();
  const { laptop } = team;
  const root = laptop.turn("Start", "true").session;
  const fork = forkThatAdds(laptop, "idea");
  laptop.json("merge", fork, "--context-only");
  expect(ids(laptop.json("push", "origin", root))).toEqual([root]);
  laptop.json("merge", fork);
  laptop.json("undo");
  expect(ids(laptop.json("push"))).toEqual([root]);
});
