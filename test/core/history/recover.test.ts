import { expect, test } from "bun:test";
import { sandbox } from "../../support/sandbox";
import { countTo, liveNumbers, refusedUnchanged } from "../../support/scenarios/history";

test("recover lists the safety copies and restores one, in part or whole, leaving the session as it is", () => {
  using repo = sandbox({ a: "0\n", b: "0\n" });
  repo.turn("Work", "echo turn | tee a b");
  expect(repo.run("recover").stdout).toBe("There are no safety copies yet.\n");
  repo.write({ a: "mine\n" });
  const { copy, notes } = repo.json("undo", "--force");
  expect(notes[0]).toContain(`mendcode recover ${copy}`);
  expect(repo.run("recover").stdout).toMatch(new RegExp(`^${copy} .* before the undo of turn 1  a, b\n$`));
  const [{ commit, gitDir }] = repo.json("recover").copies;
  expect(repo.git(`--git-dir=${gitDir}`, "show", `${commit}:before/a`)).toBe("mine");
  expect(repo.refusal("recover", "nothing").code).toBe("not_found");

  repo.json("recover", copy.slice(0, 8), "--", "a");
  expect([repo.read("a"), repo.read("b")]).toEqual(["mine\n", "0\n"]);
  repo.write({ b: "newer\n" });
  expect(refusedUnchanged(repo, "recover", copy).code).toBe("conflict");
  const second = repo.json("recover", copy, "--force").copy;
  expect([repo.read("b"), liveNumbers(repo)]).toEqual(["turn\n", []]);
  repo.json("recover", second);
  expect(repo.read("b")).toBe("newer\n");
  expect(repo.json("recover", "--limit", "1")).toMatchObject({ copies: [{ files: ["b"] }], more: true });
});

test("a copy from another worktree is restored here only once that worktree is gone", () => {
  using repo = sandbox({ "n.txt": "0\n" });
  countTo(repo, 2);
  const { directory } = repo.json("fork", "--worktree");
  const { copy } = repo.json("-C", directory, "undo");
  repo.json("undo");
  expect(refusedUnchanged(repo, "recover", copy).hint).toContain(`-C ${directory}`);
  repo.git("worktree", "remove", "--force", directory);
  repo.json("recover", copy);
  expect(repo.read("n.txt")).toBe("2\n");
});
