import { expect, test } from "bun:test";
import { sandbox } from "../../support/sandbox";
import { lines, refusedUnchanged } from "../../support/scenarios/history";
import { setLine } from "../../support/scenarios/merging";

const THEIRS = "git checkout -qb theirs; echo theirs > a; git rm -q b; git commit -qam Theirs; git checkout -q main";

test.each([
  ["a forced checkout", "true", "git checkout -qf theirs"],
  ["an aborted merge", "echo ours > a; git commit -qam Ours; git merge -q theirs || true", "git merge --abort"],
])("the user's uncommitted work that %s destroyed comes back", (_, setUp, command) => {
  using repo = sandbox({ a: "first\n", b: "first\n" });
  repo.sh(`${THEIRS}; ${setUp}; echo mine > a`);
  repo.turn("Start afresh", command);
  expect(repo.json("undo").complete).toBe(true);
  expect(repo.read("a")).toBe("mine\n");
});

/** The user and a colleague have both changed line 5. The colleague has changed line 20 too. */
function withCollision() {
  const repo = sandbox({ f: lines() });
  repo.sh(`git checkout -qb theirs; ${setLine(5, "theirs")}; ${setLine(20, "theirs")}; git commit -qam Theirs
    git checkout -q main; ${setLine(5, "mine")}`);
  return repo;
}

test("work that a forced checkout destroyed takes the place of the branch's version of those lines alone", () => {
  using repo = withCollision();
  repo.turn("Look at theirs", "git checkout -qf theirs");
  expect(repo.json("undo").complete).toBe(true);
  expect(repo.read("f")).toBe(lines({ 5: "mine", 20: "theirs" }));
});

test.each([
  "git stash -q; git pull -q . theirs",
  "git stash -q; git checkout -q theirs",
  "git checkout -q -- .; git merge -q theirs",
])("after `%s`, the user's line and the colleague's are a conflict", (command) => {
  using repo = withCollision();
  repo.turn("Update", command);
  expect(refusedUnchanged(repo, "undo").code).toBe("conflict");
  repo.json("undo", "--force");
  expect(repo.read("f")).toBe(lines({ 5: "mine" }));
});

test("an edited file that a forced checkout removed comes back", () => {
  using repo = sandbox({ a: "first\n", b: "first\n" });
  repo.sh(`${THEIRS}; echo mine > b`);
  repo.turn("Start afresh", "git checkout -qf theirs");
  repo.json("undo");
  expect([repo.read("a"), repo.read("b")]).toEqual(["theirs\n", "mine\n"]);
});

test("a file with converted line ends that a checkout removed stays away", () => {
  using repo = sandbox({ a: "first\n", b: "first\n" });
  repo.sh(`${THEIRS}; git config core.autocrlf true; rm a b; git checkout -q .`);
  repo.turn("Look at theirs", "git checkout -q theirs");
  repo.json("undo");
  expect([repo.read("a"), repo.exists("b")]).toEqual(["theirs\r\n", false]);
});

test("a deleted file that a checkout wrote anew stays", () => {
  using repo = sandbox({ a: "first\n", b: "first\n" });
  repo.sh(`${THEIRS}; rm a`);
  repo.turn("Look at theirs", "git checkout -q theirs");
  repo.json("undo");
  expect(repo.read("a")).toBe("theirs\n");
});
