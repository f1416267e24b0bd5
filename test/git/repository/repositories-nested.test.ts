import { expect, test } from "bun:test";
import { expectRoundTrip, project, USUAL_TURN } from "../../support/scenarios/round-trip";
import { lacksNonUtf8Names } from "../../support/system/names";

const LIBRARY = `git init -q ../library; cd ../library; echo lib > lib.txt; echo pinned > pinned.tmp
  echo '*.tmp' > .gitignore; git add -Af; git commit -qm Library; cd ../project`;
const SUBMODULE = `${LIBRARY}; git -c protocol.file.allow=always submodule -q add ../library lib; git commit -qm Add`;

test.each([
  ["a submodule", SUBMODULE, ".git/modules/lib"],
  ["a submodule in an ignored folder", `${SUBMODULE}; echo lib/ >> .gitignore`, ".git/modules/lib"],
  ["a nested repository", `${LIBRARY}; git clone -q ../library lib`, "lib/.git"],
])("files in %s make the round trip under its own ignore rules, and its git is untouched", (_, setUp, gitDir) => {
  using repo = project();
  repo.sh(setUp);
  const before = repo.state(`${repo.root}/${gitDir}`);
  expectRoundTrip(repo, `${USUAL_TURN}; cd lib; echo turn | tee lib.txt pinned.tmp outer-rule.log`);
  expect(repo.state(`${repo.root}/${gitDir}`)).toEqual(before);
});

test("a submodule that is not checked out stays an empty folder", () => {
  using repo = project();
  repo.sh(`${SUBMODULE}; git submodule -q deinit lib`);
  expectRoundTrip(repo);
  expect(repo.state().lib).toStartWith("folder");
});

test("a turn recorded from inside a submodule belongs to the submodule", () => {
  using repo = project();
  repo.sh(SUBMODULE);
  const before = repo.state();
  repo.json("-C", "lib", "run", "--", "sh", "-c", "echo turn > lib.txt");
  const { directory } = repo.json("-C", "lib", "fork", "--worktree", `${repo.base}/fork`);
  expect(repo.state(directory)).toEqual(repo.state(`${repo.root}/lib`));
  repo.json("-C", "lib", "undo");
  expect(repo.state()).toEqual(before);
  expect(repo.git("for-each-ref", "refs/mendcode")).toBe("");
});

test("a linked worktree inside the checkout is no part of its turns", () => {
  using repo = project();
  repo.git("worktree", "add", "--quiet", "trees/side");
  repo.turn("Work", "echo turn | tee src/a.txt trees/side/src/a.txt");
  expect(repo.json("undo").files.restored).toEqual(["src/a.txt"]);
  expect(repo.read("trees/side/src/a.txt")).toBe("turn\n");
});

test("a file that the project tracks is recorded although a repository made around it ignores it", () => {
  using repo = project();
  repo.sh("git init -q docs; echo '*.txt' > docs/.git/info/exclude");
  expectRoundTrip(repo, "echo turn | tee docs/guide.txt docs/deep/more.txt");
});

test.skipIf(lacksNonUtf8Names())("a nested repository whose name is not UTF-8 has its tracked files recorded", () => {
  using repo = project();
  repo.sh(`${LIBRARY}; git clone -q ../library "$(printf 'lib\\377')"`);
  expectRoundTrip(repo, "cd lib*; echo turn > pinned.tmp");
});

test.each([
  ["links to itself", "ln -s .git odd/.git"],
  ["holds junk", "printf 'gitdir: a\\0b' > odd/.git"],
  ["has a damaged index", "git init -q odd; echo junk > odd/.git/index"],
])("a nested .git that %s does not keep the rest from being recorded", (_, setUp) => {
  using repo = project();
  repo.sh(`mkdir odd; ${setUp}`);
  repo.turn("Work", "echo turn > src/a.txt");
  expect(repo.json("undo").files.restored).toEqual(["src/a.txt"]);
});
