import { expect, test } from "bun:test";
import { sandbox } from "../../support/sandbox";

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
