import { expect, test } from "bun:test";
import { type Sandbox, sandbox } from "../../support/sandbox";
import { refusedUnchanged } from "../../support/scenarios/history";

test.each([
  ["edited", "echo turn > src/c.txt"],
  ["deleted", "rm -r src"],
  ["made", "echo turn > src/new.txt"],
])("a file that the turn %s is not reached through a folder that has become a link", (_, script) => {
  using repo = sandbox({ "src/c.txt": "c\n" });
  repo.turn("Work", script);
  repo.sh("mkdir -p src; mv src ../outside; ln -s ../outside src");
  const outside = repo.state(`${repo.base}/outside`);
  repo.json("undo", "--force");
  expect(repo.state(`${repo.base}/outside`)).toEqual(outside);
  repo.json("redo", "--force");
  expect(repo.state(`${repo.base}/outside`)).toEqual(outside);
});

test.each([
  ["symbolic", "ln -sf ../outside a.txt"],
  ["hard", "ln -f ../outside a.txt"],
])("undo does not write through a %s link to a file outside the tree", (_, link) => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.write({ "../outside": "outside\n" });
  repo.turn("Link", link);
  repo.json("undo");
  expect([repo.read("a.txt"), repo.read("../outside")]).toEqual(["a\n", "outside\n"]);
});

/** Makes the snapshot before turn 1 hold `NAME/planted`, by storing another tree under its id. */
function plant(repo: Sandbox, session: string, name: string): void {
  const store = (type: string, content: Buffer | string) =>
    repo.ok(["git", "hash-object", "-w", "--literally", "-t", type, "--stdin"], { stdin: content }).trim();
  const tree = (entry: string, id: string) =>
    store("tree", Buffer.concat([Buffer.from(`${entry}\0`), Buffer.from(id, "hex")]));
  const bad = tree(`40000 ${name}`, tree("100644 planted", store("blob", "planted\n")));
  const file = (id: string) => `.git/objects/${id.slice(0, 2)}/${id.slice(2)}`;
  repo.sh(`cp -f ${file(bad)} ${file(repo.git("rev-parse", `mendcode/sessions/${session}^:worktree`))}`);
}

test.each(["..", ".git", ".GIT", "a/../.."])("a stored tree with a folder called %s is refused", (name) => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.write({ "a.txt": "not what HEAD holds\n" });
  plant(repo, repo.turn("Work", "echo turn > a.txt").session, name);
  expect(refusedUnchanged(repo, "undo", "--force").code).toBe("damaged");
  expect(repo.refusal("fork", "--before", "--worktree", "../fork").code).toBe("damaged");
  expect(repo.sh("find .. -name planted")).toBe("");
});
