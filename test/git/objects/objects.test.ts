import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { GitError } from "../../../git/base/errors";
import { readCommit, writeCommit } from "../../../git/objects/commit";
import { applyDelta } from "../../../git/objects/delta";
import type { ObjectType } from "../../../git/objects/object";
import { blobEntry, editTree, readTree } from "../../../git/objects/tree";
import { damagedCopies, open } from "../../support/samples/git-layer";
import { type Sandbox, sandbox } from "../../support/sandbox";
import { until } from "../../support/scenarios/recording";

/** Similar versions of one file, so that packing makes chains of deltas. */
function history(lines: number): Sandbox {
  const repo = sandbox({ empty: "" });
  repo.sh(`for n in 1 2 3 4 5 6; do seq ${lines} | awk -v n=$n 'NR % 40 == n { $0 = $0 " edit" } 1' > text
    git add -A; git commit -qm $n; done
    git tag -am Tag v1`);
  return repo;
}

function allObjects(repo: Sandbox): [string, ObjectType, string][] {
  const lines = repo.git("cat-file", "--batch-all-objects", "--batch-check").split("\n");
  return lines.map((line) => line.split(" ") as [string, ObjectType, string]);
}

function packFile(repo: Sandbox, extension: string): string {
  const folder = `${repo.root}/.git/objects/pack`;
  return `${folder}/${readdirSync(folder).find((name) => name.endsWith(extension))}`;
}

const REINDEX = "git repack -adq; cd .git/objects/pack; rm *.idx; git index-pack *.pack --index-version";

test.each([
  ["loose files", "true"],
  ["offset deltas", "git repack -adq"],
  ["ref deltas", "git -c repack.useDeltaBaseOffset=false repack -adq"],
  ["a pack that is not compressed", "git -c pack.compression=0 repack -adFq"],
  ["a version 1 index", `${REINDEX}=1`],
  ["64-bit offsets", `${REINDEX}=2,64`],
  ["a multi-pack index", "git repack -dq; git commit -qm 7 --allow-empty; git repack -dq --write-midx"],
  ["a cruft pack", "git tag -d v1; git reset -q HEAD~3; git reflog expire --expire=now --all; git gc -q --cruft"],
  [
    "a store that is its own alternate",
    "git repack -adq; ln -s . .git/objects/l; echo l > .git/objects/info/alternates",
  ],
  [
    "alternates of alternates",
    `git repack -adq; mv .git/objects ../far; mkdir -p ../near/info .git/objects/info
    echo ../far > ../near/info/alternates; printf '# note\\n../../../near\\n' > .git/objects/info/alternates`,
  ],
])("every object is read from %s", (_, layout) => {
  using repo = history(30_000);
  repo.sh(layout);
  const { objects } = open(repo);
  const all = allObjects(repo);
  expect(all.length).toBeGreaterThan(20);
  for (const [id, type, size] of all) {
    expect(objects.has(id)).toBe(true);
    expect(objects.hash(type, objects.read(id, type))).toBe(id);
    expect(objects.packedSize(id)).toBe(layout === "true" ? undefined : Number(size));
  }
  expect(objects.has("1".repeat(40))).toBe(false);
});

test("objects are found after git repacks them under an open store", () => {
  using repo = history(100);
  repo.git("repack", "-dq");
  const { objects } = open(repo);
  expect(objects.packs()).toHaveLength(1);
  repo.sh("git commit -qm Later --allow-empty; git gc -q --prune=now");
  expect(readCommit(objects, repo.git("rev-parse", "HEAD")).message).toBe("Later\n");
});

test("git accepts what we write, and an empty file under an object's name is replaced", () => {
  using repo = sandbox();
  const { objects } = open(repo);
  const id = objects.hash("blob", Buffer.from("text"));
  repo.write({ [`.git/objects/${id.slice(0, 2)}/${id.slice(2)}`]: "" });
  const blob = blobEntry(objects.write("blob", "text"));
  const edits = ["a.b", "a/b", "a0", "\udcff", "😀", "\uffee"].map((path) => [path, blob] as const);
  const tree = editTree(objects, undefined, edits);
  const commit = writeCommit(objects, { tree, parents: [], at: 5000, message: "Subject\0" });
  objects.flush();
  expect(repo.git("show", `${commit}:a/b`)).toBe("text");
  expect([...readTree(open(repo).objects, tree).keys()]).toEqual(["a.b", "a", "a0", "\uffee", "😀", "\udcff"]);
  expect(repo.fsck()).toBe("");
});

test.each([
  ["pack of offset deltas", "git repack -adq", ".pack"],
  ["pack of ref deltas", "git -c repack.useDeltaBaseOffset=false repack -adq", ".pack"],
  ["pack index", "git repack -adq", ".idx"],
  ["loose object", "true", ""],
])("a damaged %s gives the right bytes or `damaged`", (_, layout, extension) => {
  using repo = history(200);
  repo.sh(layout);
  const all = allObjects(repo);
  const file = extension ? packFile(repo, extension) : `.git/objects/${all[0]?.[0].replace(/../, "$&/")}`;
  const outcomes = new Set<unknown>();
  for (const copy of damagedCopies(readFileSync(extension ? file : `${repo.root}/${file}`), 150)) {
    repo.write({ [file]: null });
    repo.write({ [file]: copy });
    const { objects } = open(repo);
    for (const [id, type] of all) {
      try {
        objects.has(id);
        objects.packedSize(id);
        outcomes.add(objects.hash(type, objects.read(id, type)) === id ? "right" : "wrong");
      } catch (error) {
        outcomes.add(error instanceof GitError ? error.code : String(error));
      }
    }
    objects.rescan();
  }
  expect(outcomes).toEqual(new Set(["right", "damaged"]));
});

test.each([
  ["copies past its base", [4, 4, 0x91, 2, 4]],
  ["inserts past its end", [4, 4, 4, 1]],
  ["holds the reserved command", [4, 0, 0]],
  ["builds more than it says", [4, 4, 0x90, 4, 0x90, 4]],
  ["is for another base", [5, 4, 0x90, 4]],
])("a delta that %s is refused", (_, bytes) => {
  const base = Buffer.from("base");
  expect(applyDelta(base, Buffer.of(4, 3, 0x91, 2, 2, 1, 0x74)).toString()).toBe("set");
  expect(() => applyDelta(base, Buffer.from(bytes))).toThrow("delta");
});

test("a store that nobody holds any more gives its packs' files back", async () => {
  using repo = sandbox(Object.fromEntries(Array.from({ length: 700 }, (_, n) => [`${n}.txt`, `${n}\n`])));
  repo.git("gc", "--quiet");
  const head = repo.git("rev-parse", "HEAD");
  const openFiles = () => readdirSync("/dev/fd").length;
  const before = openFiles();
  for (let round = 0; round < 100; round++) readCommit(open(repo).objects, head);
  await until(() => {
    Bun.gc(true);
    return openFiles() < before + 20;
  });
  expect(readCommit(open(repo).objects, head).message).toBe("Start\n");
});
