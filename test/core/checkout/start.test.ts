import { expect, test } from "bun:test";
import { type Sandbox, sandbox } from "../../support/sandbox";
import { Team } from "../../support/scenarios/team";

test("with no turn named, a worktree starts from the checkout as it is, and only its own work is merged", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const parent = repo.turn("One", "echo 1 > n.txt").session;
  repo.sh("echo fixed > a.txt; git commit -qam Fix; echo mine > mine.txt");
  const timeline = repo.json("timeline");
  const { directory, session } = repo.json("fork", "--worktree");

  expect([repo.state(directory), repo.json("timeline")]).toEqual([repo.state(), timeline]);
  expect(repo.git("-C", directory, "rev-parse", "HEAD")).toBe(repo.git("rev-parse", "HEAD"));
  expect(repo.read(`${repo.json("fork", "last", "--worktree").directory}/a.txt`)).toBe("a\n");
  repo.json("-C", directory, "run", "--", "touch", "new.txt");
  repo.write({ "mine.txt": null });
  expect(repo.json("merge", session).files).toEqual({ restored: ["new.txt"], removed: [], skipped: [] });

  repo.turn("Another session", "echo 2 > n.txt", "--new");
  expect(repo.read(`${repo.json("fork", "-s", parent, "--worktree").directory}/n.txt`)).toBe("1\n");
});

test("a base commit that this clone lacks is named, with the one that stands in", () => {
  using team = new Team();
  const { laptop, desktop } = team;
  laptop.git("commit", "--quiet", "--allow-empty", "-m", "Never pushed");
  team.start();
  const [wanted, used] = [laptop, desktop].map((repo) => repo.git("rev-parse", "--short=7", "HEAD"));
  expect(desktop.json("fork", "1", "--worktree").notes).toEqual([expect.stringMatching(`${wanted}.*is at ${used}`)]);
});

/** `vendor/lib` is a submodule with another name, and has one of its own. */
function withSubmodules() {
  const repo = sandbox({ "a.txt": "a\n" });
  repo.sh(`git config --global protocol.file.allow always
    for name in inner lib; do git init -q ../$name; echo $name > ../$name/$name.txt; done
    (cd ../inner; git add .; git commit -qm Inner)
    (cd ../lib; echo built > .gitignore; git submodule -q add ../inner inner; git add .; git commit -qm Lib)
    git submodule -q add --name library ../lib vendor/lib; git submodule -q update --init --recursive
    git commit -qm Submodules; echo built > vendor/lib/built`);
  repo.turn("One", "echo 1 > n.txt");
  return repo;
}

const inFolder = (repo: Sandbox, directory: string, script: string) => repo.sh(`cd ${directory}; ${script}`);
const STATUS = "git submodule status --recursive; git status --short";

test("a fork's submodules work, apart from the parent's", () => {
  using repo = withSubmodules();
  const before = repo.sh(STATUS);
  const { directory, notes, copied } = repo.json("fork", "--worktree");

  expect([notes, copied, inFolder(repo, directory, STATUS)]).toEqual([[], ["vendor/lib/built"], before]);
  inFolder(repo, directory, "git submodule update --init --recursive; git -C vendor/lib fetch -q");
  inFolder(repo, directory, "cd vendor/lib; echo more >> lib.txt; git commit -qam More");
  expect(inFolder(repo, directory, "git status --short")).toContain("M vendor/lib");
  expect([repo.sh(STATUS), repo.git("-C", "vendor/lib", "log", "--all", "--format=%s")]).toEqual([before, "Lib"]);
});

test("a submodule is at the commit that it has now, or that the turn's HEAD pinned", () => {
  using repo = withSubmodules();
  const head = (directory) => repo.git("-C", `${directory}/vendor/lib`, "rev-parse", "HEAD");
  const pinned = head(".");
  repo.sh("cd vendor/lib; echo more >> lib.txt; git commit -qam More");
  const [now, then] = [[], ["1"]].map((turn) => repo.json("fork", ...turn, "--worktree").directory);
  expect([head(now), head(then)]).toEqual([head("."), pinned]);
  expect([now, then].map((it) => repo.git("-C", `${it}/vendor/lib`, "status", "--short"))).toEqual(["", ""]);
});

test("submodules keep a worktree only while one holds a commit that is nowhere else", () => {
  using repo = withSubmodules();
  const { directory, session } = repo.json("fork", "--worktree");
  inFolder(
    repo,
    directory,
    "cd vendor/lib/inner; git commit -q --allow-empty -m Mine; git tag mine; git checkout -q HEAD~",
  );
  expect(repo.refusal("session", "remove-worktree", session, "--ignored").message).toContain("vendor/lib/inner/.git");
  inFolder(repo, directory, "cd vendor/lib/inner; git push -q origin 'mine^{}:refs/heads/kept'");
  repo.json("session", "remove-worktree", session);
  expect([repo.exists(directory), repo.git("-C", "vendor/lib", "status", "--short")]).toEqual([false, ""]);
});

test("a submodule that cannot be made, and a clone that is none, are said to be plain copies", () => {
  using repo = withSubmodules();
  repo.turn("Clone", "git clone -q ../inner clone");
  repo.git("submodule", "deinit", "--force", "--all");
  expect(repo.json("fork", "2", "--worktree").notes).toEqual([
    expect.stringContaining("clone is a repository of its own"),
    expect.stringContaining("The submodule vendor/lib has its files, but no repository"),
    expect.stringContaining("vendor/lib/inner"),
  ]);
});
