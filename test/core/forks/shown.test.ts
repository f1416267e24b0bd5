import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { sandbox } from "../../support/sandbox";
import { Team } from "../../support/scenarios/team";

function withRoot() {
  const repo = sandbox({ "f.txt": "A\n" });
  return Object.assign(repo, { parent: repo.turn("Root", "echo root > root.txt").session });
}

test("a prompt to a fork's open agent while the worktree shows the parent deletes nothing", () => {
  using repo = withRoot();
  const fork = repo.json("fork").session;
  const agent = new HookSession(repo);
  agent.prompt("One");
  agent.write({ "one.txt": "1\n" });
  agent.stop();
  repo.json("switch", repo.parent);
  agent.prompt("Two");
  agent.write({ "two.txt": "2\n" });
  agent.stop();
  expect(repo.json("merge", fork).turns).toEqual([2, 3]);
  expect([repo.read("one.txt"), repo.read("two.txt")]).toEqual(["1\n", "2\n"]);
});

test("work that the parent's files held when it was merged goes and comes with the parent", () => {
  using repo = sandbox();
  const agent = new HookSession(repo);
  agent.prompt("One");
  agent.stop();
  const parent = repo.json("status").session;
  const [other, fork] = [repo.json("fork").session, repo.json("fork", "-s", parent).session];
  repo.turn("Fork", "echo fork > fork.txt");
  agent.prompt("Two");
  agent.stop();
  repo.json("merge", fork);
  repo.json("switch", other);
  expect(repo.exists("fork.txt")).toBe(false);
  repo.json("switch", parent);
  expect(repo.read("fork.txt")).toBe("fork\n");
});

test("a fork that two clones have added to merges whole in a third", () => {
  using team = new Team();
  const { laptop, desktop } = team;
  const parent = laptop.turn("Root", "true").session;
  const fork = laptop.json("fork").session;
  laptop.turn("Left", "echo left > left.txt");
  laptop.json("push", "origin", parent, fork);
  desktop.json("fetch");
  desktop.turn("Right", "echo right > right.txt", "-s", fork);
  desktop.json("push", "origin", fork);
  const third = `${laptop.base}/third`;
  laptop.git("clone", "-q", laptop.git("remote", "get-url", "origin"), third);
  laptop.json("-C", third, "fetch");
  expect(laptop.json("-C", third, "merge", fork).files.restored).toEqual(["left.txt", "right.txt"]);
});

test.each([
  ["fork --keep-files", (repo) => repo.json("fork", "1", "--keep-files").session],
  [
    "undo --keep-files",
    (repo) => {
      const { session } = repo.json("fork");
      repo.json("undo", "--keep-files");
      return session;
    },
  ],
])("files kept by %s come back with their session, and go with its merge", (_, keep) => {
  using repo = withRoot();
  repo.turn("Library", "echo lib > lib.txt");
  const fork = keep(repo);
  repo.turn("Main", "cat lib.txt > main.txt");
  const left = repo.state();
  repo.json("switch", repo.parent);
  repo.json("switch", fork);
  expect(repo.state()).toEqual(left);
  repo.json("switch", repo.parent);
  repo.json("undo");
  repo.json("merge", fork);
  expect(repo.state()).toEqual(left);
});

test("a fork's hand edit is merged although the parent once had the same content", () => {
  using repo = withRoot();
  const { session, directory } = repo.json("fork", "--worktree");
  for (const content of ["B", "A"]) repo.turn(`To ${content}`, `echo ${content} > f.txt`);
  repo.write({ [`${directory}/f.txt`]: "B\n" });
  repo.json("-C", directory, "run", "--", "cp", "f.txt", "built.txt");
  repo.json("merge", session);
  expect([repo.read("f.txt"), repo.read("built.txt")]).toEqual(["B\n", "B\n"]);
});

test("a switch of branches between a fork's turns is no deletion", () => {
  using repo = withRoot();
  const { session, directory } = repo.json("fork", "--worktree", "--branch", "feat");
  const run = (script: string) => repo.json("-C", directory, "run", "--", "sh", "-c", script);
  run("echo 1 > one.txt");
  repo.sh(`cd ${directory}; git add one.txt; git commit -qm One; git checkout -qb other main`);
  run("echo 2 > two.txt");
  expect(repo.json("merge", session).files.restored).toEqual(["one.txt", "two.txt"]);
});

test("undo is refused where the worktree shows another session, also after an unrelated one has worked there", () => {
  using repo = withRoot();
  const fork = repo.json("fork").session;
  repo.turn("Fork", "echo fork > fork.txt");
  repo.turn("Unrelated", "echo other > other.txt", "--new");
  expect(repo.refusal("undo", "-s", repo.parent).message).toContain(`shows the files of session ${fork}`);
  expect(repo.json("switch", repo.parent).files.removed).toEqual(["fork.txt"]);
  expect(repo.json("undo").files.removed).toEqual(["root.txt"]);
});

test("the parent can be undone while the worktree shows a fork that has done nothing, which then gets its files back", () => {
  using repo = withRoot();
  const fork = repo.json("fork", "--read-only").session;
  expect(repo.json("undo", "-s", repo.parent).files.removed).toEqual(["root.txt"]);
  expect(repo.json("switch", fork).files.restored).toEqual(["root.txt"]);
});

test("a fork is not undone in a worktree that is not its own, even at the same path", () => {
  using repo = withRoot();
  const { session, directory } = repo.json("fork", "--worktree");
  repo.json("-C", directory, "run", "--", "rm", "f.txt");
  repo.git("worktree", "remove", "--force", directory);
  expect(repo.refusal("undo", "-s", session).message).toContain("a worktree that is gone");
  repo.git("worktree", "add", "-q", "-b", "other", directory);
  expect(repo.refusal("-C", directory, "undo", "-s", session).message).toContain("a worktree that is gone");
  expect(repo.json("-C", directory, "status").session).toBeNull();
});

test("redo works straight after an undo that found the turn's lines gone already", () => {
  using repo = sandbox({ a: "1\n2\n3\n4\n5\n" });
  repo.turn("Append", "echo new >> a; echo b > b");
  repo.write({ a: "mine\n2\n3\n4\n5\n" });
  const before = repo.state();
  repo.json("undo", "--merge");
  repo.json("redo");
  expect(repo.state()).toEqual(before);
});

test("a turn during which a side question was asked can be undone while the worktree shows that fork", () => {
  using repo = withRoot();
  repo.json("turn", "begin", "-m", "Second");
  repo.write({ "two.txt": "2\n" });
  repo.json("fork", "--read-only");
  repo.json("turn", "end", "-s", repo.parent);
  expect(repo.json("undo", "-s", repo.parent).files.removed).toEqual(["two.txt"]);
  repo.json("switch", repo.parent);
  expect([repo.exists("root.txt"), repo.exists("two.txt")]).toEqual([true, false]);
  expect(repo.json("redo").files.restored).toEqual(["two.txt"]);
});
