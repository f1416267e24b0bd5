import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, type Sandbox, sandbox } from "../../support/sandbox";
import { countTo, lines, liveNumbers } from "../../support/scenarios/history";
import { Team } from "../../support/scenarios/team";

/** Turns 2 and 3 are undone, and turn 4 has ended the redo stack. */
function abandonedLine(repo: Sandbox): string {
  const parent = countTo(repo, 3);
  repo.json("undo", "2");
  repo.turn("Four", "touch four");
  return parent;
}

test.each([
  [["3"], "3\n", [1, 2, 3]],
  [["2"], "2\n", [1, 2]],
  [["3", "--before"], "2\n", [1, 2]],
  [["2", "--before"], "1\n", [1]],
])("fork %j revives the line, in a worktree and in place", (args, content, turns) => {
  using repo = sandbox({ "n.txt": "0\n" });
  const parent = abandonedLine(repo);
  const inParent = repo.state();
  const { directory, revived } = repo.json("fork", ...args, "--worktree");
  expect([revived, liveNumbers(repo, "-C", directory)]).toEqual([turns.slice(1), turns]);
  const { session } = repo.json("fork", ...args);
  expect([repo.read("n.txt"), repo.exists("four"), liveNumbers(repo)]).toEqual([content, false, turns]);
  expect(repo.state()).toEqual(repo.state(directory));
  repo.json("switch", parent);
  expect([repo.state(), liveNumbers(repo)]).toEqual([inParent, [1, 4]]);
  repo.json("switch", session);
  expect(repo.state()).toEqual(repo.state(directory));
  expect(repo.json("replay", "--strict").liveMatch).toBe("yes");
  expect([repo.run("doctor").exitCode, repo.fsck()]).toEqual([0, ""]);
});

test("a session with no live turn is forked, and can still redo", () => {
  using repo = sandbox({ "n.txt": "0\n" });
  const parent = countTo(repo, 2);
  repo.json("undo", "1");
  expect(repo.run("fork", "2").stdout).toContain(`"Turn 1" (${parent}) at turn 2\nThe fork has turns 1, 2, which`);
  repo.json("undo");
  expect(repo.read("n.txt")).toBe("1\n");
  repo.json("switch", parent);
  expect(repo.read("n.txt")).toBe("0\n");
  repo.json("redo");
  expect(repo.read("n.txt")).toBe("2\n");
});

test.each([[[]], [["--worktree"]]])("tree, compare and merge count revived turns as the fork's (%j)", (flags) => {
  using repo = sandbox({ "n.txt": "0\n" });
  const parent = abandonedLine(repo);
  const { session, directory } = repo.json("fork", "3", ...flags);
  repo.ok([BINARY, "run", "--", "touch", "new"], { cwd: directory });
  expect(repo.json("tree").nodes[1]).toMatchObject({ id: session, atTurn: 3, unmerged: 3 });
  expect(repo.json("compare").sessions).toMatchObject([
    { session: parent, turns: 1, files: 1 },
    { session, turns: 3, files: 2 },
  ]);
  repo.json("merge", session);
  expect([repo.read("n.txt"), repo.exists("four"), repo.exists("new")]).toEqual(["3\n", true, true]);
  expect(repo.run("blame", "n.txt").stdout).toContain("Turn 3");
  expect([liveNumbers(repo, parent), repo.refusal("merge", session).code]).toEqual([[1, 4, 5], "nothing_new"]);
  repo.json("undo");
  expect(repo.read("n.txt")).toBe("1\n");
});

test("a fork of the fork brings revived turns to the root, but not to a fork that has undone them again", () => {
  using repo = sandbox({ "n.txt": "0\n" });
  const root = abandonedLine(repo);
  const middle = repo.json("fork", "3").session;
  const leaf = repo.json("fork", "--worktree").session;
  repo.json("undo", "2");
  expect(repo.refusal("merge", leaf, "--into", middle).code).toBe("nothing_new");
  repo.json("merge", leaf, "--into", root);
  expect(repo.read("n.txt")).toBe("3\n");
});

test("a turn that was undone with --keep-files is not applied twice", () => {
  using repo = sandbox({ "n.txt": "0\n" });
  const parent = countTo(repo, 2);
  repo.json("undo", "--keep-files");
  repo.turn("Three", "echo 3 > n.txt");
  const { session } = repo.json("fork", "2");
  expect(repo.read("n.txt")).toBe("2\n");
  repo.turn("Other", "touch other");
  expect(repo.json("merge", session)).toMatchObject({ session: parent, files: { restored: ["other"] } });
  expect(repo.read("n.txt")).toBe("3\n");
});

test("with --keep-files the files lack the revived turns, until a switch brings them", () => {
  using repo = sandbox({ "n.txt": "0\n" });
  const parent = abandonedLine(repo);
  const before = repo.state();
  const { session } = repo.json("fork", "3", "--keep-files");
  expect(repo.state()).toEqual(before);
  repo.turn("More", "touch more");
  repo.json("switch", parent);
  expect(repo.state()).toEqual(before);
  repo.json("switch", session);
  expect([repo.read("n.txt"), repo.exists("four")]).toEqual(["3\n", true]);
});

test("files that were kept after the turn was undone stay out of its fork", () => {
  using repo = sandbox({ "n.txt": "0\n" });
  abandonedLine(repo);
  repo.json("undo", "--keep-files");
  repo.json("fork", "3");
  expect([repo.read("n.txt"), repo.exists("four")]).toEqual(["3\n", false]);
});

test("an edit between revived turns is in the fork and in its merge", () => {
  using repo = sandbox({ f: lines() });
  repo.turn("One", { f: lines({ 1: "one" }) });
  repo.write({ f: lines({ 1: "one, mended", 20: "mine" }) });
  const atTwo = lines({ 1: "one, mended", 20: "mine", 40: "two" });
  repo.turn("Two", { f: atTwo });
  repo.json("undo", "1", "--force");
  const { session, directory } = repo.json("fork", "2", "--worktree");
  expect(repo.read(`${directory}/f`)).toBe(atTwo);
  repo.json("merge", session);
  expect(repo.read("f")).toMatch(/^one, mended\n.*\ntwo\n/s);
});

test("the fork has whole turns where the parent went on to undo part of one", () => {
  using repo = sandbox({ "n.txt": "0\n" });
  const agent = new HookSession(repo);
  agent.prompt("One");
  for (const name of ["a", "b"]) agent.shell(`touch ${name}`);
  agent.stop();
  repo.turn("Two", "touch c");
  const atTwo = repo.state();
  repo.json("undo", "1", "--part", "2");
  expect(repo.exists("b")).toBe(false);
  repo.json("fork", "2");
  expect(repo.state()).toEqual(atTwo);
});

test("the agent that resumes the fork remembers the revived turn, and not the parent's later one", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = new HookSession(repo);
  for (const prompt of ["one", "two"]) {
    agent.prompt(prompt);
    agent.stop(`Did ${prompt}`);
  }
  repo.json("undo");
  repo.turn("Elsewhere", "true");
  repo.json("fork", "2");
  const { nativeId } = repo.json("resume", "--agent", "claude");
  const conversation = repo.sh(`cat ~/.claude/projects/*/${nativeId}.jsonl`);
  expect(conversation).toContain("Did two");
  expect(conversation).not.toContain("Elsewhere");
});

test("another clone fetches the fork and merges its revived turns", () => {
  using team = new Team({ "n.txt": "0\n" });
  const { laptop, desktop } = team;
  const parent = abandonedLine(laptop);
  const { session } = laptop.json("fork", "3", "--worktree");
  laptop.sh("git add -A; git commit -qm Work; git push -q origin main");
  laptop.json("push", "--all");
  desktop.git("pull", "-q");
  desktop.json("fetch");
  desktop.json("switch", parent);
  desktop.json("merge", session);
  expect([desktop.read("n.txt"), liveNumbers(desktop, session)]).toEqual(["3\n", [1, 2, 3]]);
});
