import { expect, test } from "bun:test";
import { sandbox } from "../../support/sandbox";
import { countTo, liveNumbers, refusedUnchanged } from "../../support/scenarios/history";

test("a fork in place includes the named turn, shares commits, carries labels and becomes current", () => {
  using repo = sandbox({ "n.txt": "0\n" });
  const parent = countTo(repo, 3);
  repo.json("label", "good", "--turn", "1");
  repo.write({ "mine.txt": "mine\n" });
  const fork = repo.json("fork", "2", "--title", "Other way");
  expect(fork).toMatchObject({ parent, directory: repo.root });
  expect([repo.read("n.txt"), repo.read("mine.txt")]).toEqual(["2\n", "mine\n"]);
  const turns = repo.json("timeline", parent).turns;
  expect(repo.json("timeline")).toMatchObject({ session: fork.session, title: "Other way", turns: turns.slice(0, 2) });
  expect(turns[0].label).toBe("good");
  expect(repo.turn("Differently", "echo other > n.txt")).toMatchObject({ session: fork.session, turn: 3 });
  const refs = [parent, fork.session].map((id) => `mendcode/sessions/${id}`);
  expect(repo.git("merge-base", ...refs)).toBe(turns[1].commit);
  repo.json("undo", "good");
  expect([repo.read("n.txt"), liveNumbers(repo, parent)]).toEqual(["0\n", [1, 2, 3]]);
});

test.each([
  [["2", "--before"], "1\n", [1]],
  [["1", "--before"], "0\n", []],
  [["1", "--keep-files"], "2\n", [1]],
  [[], "2\n", [1, 2]],
])("fork %j leaves the right files and turns", (args, content, turns) => {
  using repo = sandbox({ "n.txt": "0\n" });
  countTo(repo, 2);
  repo.json("fork", ...args);
  expect([repo.read("n.txt"), liveNumbers(repo)]).toEqual([content, turns]);
});

test("undone turns are left behind", () => {
  using repo = sandbox();
  countTo(repo, 2);
  repo.json("undo");
  repo.turn("Three", "true");
  repo.json("fork");
  expect(repo.json("timeline").turns).toMatchObject([{ number: 1 }, { number: 3 }]);
  expect(repo.refusal("redo").code).toBe("nothing_to_redo");
});

test("a fork in place follows undo's rules on conflicts", () => {
  using repo = sandbox();
  countTo(repo, 2);
  repo.write({ "n.txt": "mine\n" });
  expect(refusedUnchanged(repo, "fork", "1").code).toBe("conflict");
  const { copy } = repo.json("fork", "1", "--force");
  expect(repo.read("n.txt")).toBe("1\n");
  repo.json("recover", copy);
  expect(repo.read("n.txt")).toBe("mine\n");
});

test("--worktree checks the turn out exactly, on --branch, and leaves this checkout untouched", () => {
  using repo = sandbox({ "n.txt": "0\n", gone: "gone\n" });
  const parent = repo.turn("One", "rm gone; mkdir empty; echo 1 > n.txt; chmod 600 n.txt; ln -s n.txt link").session;
  const atOne = repo.state();
  repo.turn("Two", "echo 2 > n.txt; git commit -qam Two");
  const here = () => [repo.state(), repo.git("status", "--branch", "--porcelain=2"), repo.json("timeline").session];
  const before = here();
  const { session, directory } = repo.json("fork", "1", "--worktree", "../try", "--branch", "try");
  expect([directory, repo.state(directory)]).toEqual([`${repo.base}/try`, atOne]);
  expect(repo.git("-C", directory, "log", "--format=%D: %s")).toStartWith("HEAD -> try: Start");
  expect(repo.json("-C", directory, "timeline").session).toBe(session);
  expect(refusedUnchanged(repo, "undo", "-s", session).hint).toContain(`-C ${directory}`);
  repo.json("-C", directory, "undo");
  expect(repo.read("../try/gone")).toBe("gone\n");
  expect([here(), liveNumbers(repo, parent)]).toEqual([before, [1, 2]]);
});

test("a folder that is in use and a branch that exists or cannot are refused", () => {
  using repo = sandbox({ "src/a": "a\n" });
  countTo(repo, 1);
  for (const flag of ["--worktree=src", "--worktree=src/a", "--worktree=.git/x", "--branch=main", "--branch=a..b"])
    expect(refusedUnchanged(repo, "fork", flag).code).toBe("invalid_input");
});

test("a repository with no commit yet can be forked into a worktree", () => {
  using repo = sandbox();
  countTo(repo, 2);
  const { directory } = repo.json("fork", "1", "--worktree");
  expect(repo.git("-C", directory, "status", "--porcelain")).toBe("?? n.txt");
  expect([repo.read(`${directory}/n.txt`), repo.git("branch"), repo.fsck()]).toEqual(["1\n", "", ""]);
});

test("a worktree inside the checkout is no part of later turns", () => {
  using repo = sandbox({ "n.txt": "0\n" });
  countTo(repo, 1);
  repo.json("fork", "--worktree", "inner");
  repo.turn("Both", "echo 2 | tee n.txt inner/n.txt");
  repo.json("undo", "1");
  expect([repo.read("n.txt"), repo.read("inner/n.txt")]).toEqual(["0\n", "2\n"]);
});

test("a dry run shows the files or the folder, refuses as the fork would, and makes nothing", () => {
  using repo = sandbox({ "n.txt": "0\n" });
  countTo(repo, 2);
  const before = [repo.git("for-each-ref"), repo.git("worktree", "list"), repo.json("status").session, repo.state()];

  expect(repo.json("fork", "1", "--dry-run")).toMatchObject({ atTurn: 1, patch: expect.stringContaining("-2\n+1\n") });
  expect(repo.json("fork", "--worktree", "../try", "--dry-run")).toMatchObject({ directory: `${repo.base}/try` });
  expect(repo.refusal("fork", "--worktree", "../home", "--dry-run").message).toContain("not an empty folder");
  expect([repo.git("for-each-ref"), repo.git("worktree", "list"), repo.json("status").session, repo.state()]).toEqual(
    before,
  );
  expect(repo.exists("../try")).toBe(false);
});
