import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { GitError } from "../../../git/base/errors";
import { fromByteString } from "../../../git/base/paths";
import { IndexFile } from "../../../git/snapshot/index-file";
import { damagedCopies } from "../../support/samples/git-layer";
import { type Sandbox, sandbox } from "../../support/sandbox";

const FILES = Object.fromEntries(
  Array.from({ length: 150 }, (_, number) => [`dir${number % 3}/${"é".repeat(number % 90)}${number}`, `${number}\n`]),
);
const EDITS =
  "git rm -rq dir1; echo x | tee dir0/0 dir2/éé2 new > /dev/null; git add -A; touch later; git add -N later";

function entries(repo: Sandbox): string[] {
  const index = new IndexFile(`${repo.root}/.git`, 20);
  return index.entries.map((entry) => `${index.idOf(entry)} ${fromByteString(entry.path)}`);
}

const LAYOUTS = [
  ["version 2", "git update-index --index-version 2"],
  ["version 3", EDITS],
  ["version 4", `git update-index --index-version 4; ${EDITS}`],
  ["split", `git config splitIndex.maxPercentChange 100; git update-index --split-index; ${EDITS}`],
  ["sparse", "git sparse-checkout set --cone --sparse-index dir0"],
];

test.each(LAYOUTS)("a %s index gives the entries that git lists", (_, setUp) => {
  using repo = sandbox(FILES);
  repo.sh(setUp);
  const listed = repo.git("ls-files", "-sz", "--sparse").split("\0").slice(0, -1);
  expect(entries(repo)).toEqual(listed.map((line) => line.replace(/^\d+ (\w+) \d\t/, "$1 ")));
});

/** The distinct ways in which reading damaged copies of the index ends. */
function outcomes(repo: Sandbox, prepare: (copy: Buffer) => Buffer): Set<string> {
  const sound = readFileSync(`${repo.root}/.git/index`);
  const copies = damagedCopies(sound, 200).filter((copy) => !copy.equals(sound));
  return new Set(
    copies.map((copy) => {
      repo.write({ ".git/index": prepare(copy) });
      try {
        entries(repo);
        return "read";
      } catch (error) {
        return error instanceof GitError ? error.code : String(error);
      }
    }),
  );
}

describe.each(LAYOUTS)("a damaged %s index", (_, setUp) => {
  test.each([
    ["is always reported", (copy: Buffer) => copy, ["damaged"]],
    [
      "without a checksum is read or reported",
      (copy: Buffer) => Buffer.concat([copy.subarray(0, -20), Buffer.alloc(20)]),
      ["read", "damaged"],
    ],
  ])("%s", (_, prepare, expected) => {
    using repo = sandbox({ "dir0/0": "", "dir1/1": "", "dir2/éé2": "" });
    repo.sh(setUp);
    expect(outcomes(repo, prepare)).toEqual(new Set(expected));
  });
});
