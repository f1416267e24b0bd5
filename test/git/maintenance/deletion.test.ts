import { expect, test } from "bun:test";
import { completeDeletion, planDeletion, plannedDeletion, prepareDeletion } from "../../../git/maintenance/deletion";
import { localIds } from "../../../git/maintenance/inventory";
import { inBatches } from "../../../git/maintenance/repack";
import { IdSet } from "../../../git/objects/id-set";
import { RepositoryLock } from "../../../git/repository/lock";
import { open } from "../../support/samples/git-layer";
import { type Sandbox, sandbox } from "../../support/sandbox";

/** Plans the deletion of two packed blobs, runs `meanwhile` between the two steps, and says which are left. */
function deleteAround(repo: Sandbox, meanwhile: () => void) {
  const ids = ["wanted\n", "unwanted\n"].map((stdin) =>
    repo.ok(["git", "hash-object", "-w", "--stdin"], { stdin }).trim(),
  );
  repo.ok(["git", "pack-objects", "--quiet", ".git/objects/pack/pack"], { stdin: `${ids.join("\n")}\n` });
  repo.git("prune-packed");
  const repository = open(repo);
  planDeletion(repository, ids);
  const prepared = prepareDeletion(repository, new IdSet());
  meanwhile();
  using lock = new RepositoryLock(repository);
  const isDone = completeDeletion(repository, lock, prepared) !== undefined;
  return { isDone, left: ids.map((id) => repo.exec(["git", "cat-file", "-e", id]).exitCode === 0) };
}

test.each([
  ["staged", "git add b.txt"],
  ["committed", "git add b.txt; git commit -qm b; git rm -q b.txt"],
  ["stashed and dropped", "git stash -qu; git stash drop -q"],
])("content that is %s while a deletion is being prepared stays", (_, script) => {
  using repo = sandbox({ "a.txt": "one\n" });
  const result = deleteAround(repo, () => repo.sh(`echo wanted >b.txt; ${script}`));
  expect(result).toEqual({ isDone: true, left: [true, false] });
  expect(repo.fsck()).toBe("");
});

test("so does content that a turn records", () => {
  using repo = sandbox({ "a.txt": "one\n" });
  repo.turn("Earlier", { "a.txt": "two\n" });
  const result = deleteAround(repo, () => repo.turn("Write it", { "b.txt": "wanted\n" }));
  expect(result).toEqual({ isDone: true, left: [true, false] });
  expect(repo.json("doctor").ok).toBe(true);
});

test("a repack by git in between asks for another round", () => {
  using repo = sandbox({ "a.txt": "one\n" });
  expect(deleteAround(repo, () => repo.git("repack", "-qadk")).isDone).toBe(false);
  expect(plannedDeletion(open(repo))).toHaveLength(2);
});

test.each([
  ["nothing", [], []],
  [
    "by count",
    [
      [2, 1],
      [2, 1],
      [1, 1],
    ],
    [1, 2],
  ],
  [
    "by bytes",
    [
      [1, 60],
      [1, 40],
      [1, 1],
    ],
    [2, 1],
  ],
  [
    "what exceeds the limit goes alone",
    [
      [1, 1],
      [9, 1],
      [1, 1],
    ],
    [1, 1, 1],
  ],
])("batches: %s", (_, sizes, lengths) => {
  const items = sizes.map(([count = 0, bytes = 0]) => ({ count, bytes }));
  expect(inBatches(items, { count: 3, bytes: 100 }).map(({ length }) => length)).toEqual(lengths);
});

test("nothing that is needed is lost from a list of several megabytes", () => {
  using repo = sandbox();
  const files = Array.from({ length: 12_000 }, (_, n) => `M 644 inline ${"é".repeat(90)}${n}\ndata <<END\n${n}\nEND\n`);
  const stdin = `commit refs/heads/main\ncommitter A <a@example.com> 0 +0000\ndata 0\n${files.join("")}`;
  repo.ok(["git", "fast-import", "--quiet"], { stdin });
  const unused = repo.ok(["git", "hash-object", "-w", "--stdin"], { stdin: "unused" }).trim();
  const repository = open(repo);
  planDeletion(repository, localIds(repository.objects));
  expect([...prepareDeletion(repository, new IdSet()).doomed]).toEqual([unused]);
});
