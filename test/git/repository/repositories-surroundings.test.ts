import { expect, test } from "bun:test";
import { copyFileSync } from "node:fs";
import { BINARY, Sandbox, sandbox } from "../../support/sandbox";
import { project, USUAL_TURN } from "../../support/scenarios/round-trip";
import { AS_ORDINARY_USER, IS_ROOT, lacksOrdinaryUser } from "../../support/system/users";

test.each([
  ["a repository", () => sandbox({ a: "a\n" })],
  ["a repository with no commit", () => sandbox()],
  ["a folder that is no repository", () => new Sandbox()],
])("in %s, record, undo and redo need no git, and a fork needs only git", (_, create) => {
  using repo = create();
  repo.write({ a: "before\n" });
  const before = repo.state();
  repo.env.PATH = "/nonexistent";
  repo.turn("Work", { a: null, "b/c": "new\n" });
  const after = repo.state();
  repo.json("undo");
  expect(repo.state()).toEqual(before);
  repo.json("redo");
  expect(repo.state()).toEqual(after);
  repo.env.PATH = process.env.PATH;
  expect(repo.state(repo.json("fork", "--worktree").directory)).toEqual(after);
  const storage = repo.exists(".git") ? ".git" : repo.sh("echo ~/.local/share/mendcode/repositories/*").trim();
  repo.env.GIT_DIR = storage;
  expect(repo.fsck()).toBe("");
});

test("a private repository that lies inside its own folder is not recorded", () => {
  using folder = new Sandbox();
  folder.env.XDG_DATA_HOME = `${folder.root}/data`;
  folder.turn("Work", { a: "a\n" });
  expect(folder.json("undo").files).toMatchObject({ restored: [], removed: ["a"] });
  folder.json("redo");
  expect(folder.read("a")).toBe("a\n");
});

test("the repository that GIT_DIR and GIT_INDEX_FILE name is untouched", () => {
  using repo = project();
  using other = sandbox({ other: "" });
  const before = other.state(`${other.root}/.git`);
  const gitDir = `${other.root}/.git`;
  Object.assign(repo.env, { GIT_DIR: gitDir, GIT_INDEX_FILE: `${gitDir}/index`, GIT_WORK_TREE: other.root });
  repo.turn("Work", USUAL_TURN);
  expect(repo.state(repo.json("fork", "--worktree").directory)).toEqual(repo.state());
  expect(repo.json("undo").files.removed).toEqual(["src/new/n"]);
  expect(other.state(gitDir)).toEqual(before);
});

test.skipIf(lacksOrdinaryUser())("what cannot be read is unknown: undo leaves it and restores the rest", () => {
  using repo = sandbox({ a: "a\n", secret: "s\n", "closed/x": "x\n", "unsearchable/y": "y\n" });
  copyFileSync(BINARY, `${repo.base}/mendcode`);
  repo.sh("mkdir ~/.config ~/.config/git; chmod 0 secret closed ~/.config/git; chmod 444 unsearchable");
  // Root reads everything, so it hands the scratch project to an ordinary user.
  if (IS_ROOT) repo.sh("chown -R 65534:65534 ..");
  const mendcode = (...args: string[]) =>
    JSON.parse(repo.ok([...AS_ORDINARY_USER, `${repo.base}/mendcode`, "--json", ...args]));
  mendcode("run", "--", "sh", "-c", "echo turn > a; chmod 755 secret closed unsearchable");
  const { files } = mendcode("undo");
  expect(files).toMatchObject({ restored: ["a"], removed: [] });
  expect(files.skipped).toMatchObject(
    ["closed", "secret", "unsearchable"].map((path) => ({ path, reason: "unreadable" })),
  );
  expect(["secret", "closed/x", "unsearchable/y"].map((path) => repo.read(path))).toEqual(["s\n", "x\n", "y\n"]);
});

test.each(["group", "all", "0660"])("a repository shared as %s stays open to its other users", (sharing) => {
  using repo = project(`--shared=${sharing}`);
  repo.sh(`umask 077; "${BINARY}" run -- sh -c 'echo turn > new'; "${BINARY}" undo; "${BINARY}" redo`);
  const closed = "-type d ! -perm -g+rwx -o ! -perm -g+r";
  expect(repo.sh(`find .git/objects .git/refs .git/mendcode/lock ${closed}`)).toBe("");
  expect(repo.state().new).toBe("file 600 turn\n");
});

test("a damaged index is reported, and the turn says that it has no snapshot", () => {
  using repo = sandbox({ a: "a\n" });
  repo.write({ ".git/index": "junk" });
  expect(repo.run("run", "--", "touch", "b").stderr).toMatch(
    /no snapshot[\s\S]*index .* cannot be read: it is cut short/,
  );
  repo.json("undo");
  expect(repo.exists("b")).toBe(true);
});

test("a path too long for the system is unknown, and the rest of the turn is undone", () => {
  using repo = sandbox({ a: "a\n" });
  // The folder grows from the top and is taken apart from there, since no call can name its deepest path.
  const name = "d".repeat(200);
  const times = (script: string) => repo.sh(`for level in $(seq 24); do ${script}; done`);
  repo.sh("mkdir deep");
  times(`mkdir top; mv deep top/${name}; mv top deep`);
  try {
    repo.turn("Work", { a: "turn\n" });
    expect(repo.json("undo").files).toMatchObject({ restored: ["a"], removed: [] });
  } finally {
    times(`mv deep top; mv top/${name} deep; rmdir top`);
  }
});
