import { expect, test } from "bun:test";
import { lstatSync, readFileSync } from "node:fs";
import { IndexFile } from "../../../git/snapshot/index-file";
import { IndexSeed } from "../../../git/snapshot/seed";
import { open, scan, settle } from "../../support/samples/git-layer";
import { type Sandbox, sandboxOnDisk } from "../../support/sandbox";

const FILLER = Object.fromEntries(Array.from({ length: 70 }, (_, number) => [`plain/${number}`, `${number}\n`]));
const SWAP_CASE = "git config filter.swap.clean 'tr a-zA-Z A-Za-z'";

/** Commits and packs, which is when a first scan can take ids from the index. */
function commitPacked(repo: Sandbox): void {
  settle();
  repo.sh("git add -A; git commit -qm Start; git repack -adq");
}

function seededId(repo: Sandbox, path: string): string | undefined {
  const seed = new IndexSeed(open(repo), new IndexFile(`${repo.root}/.git`, 20));
  return seed.idOf(path, lstatSync(`${repo.root}/${path}`));
}

test.each([
  ["core.autocrlf", "a\r\n", "git config core.autocrlf true", ""],
  ["core.autocrlf, since unset", "a\r\n", "git config core.autocrlf true", "git config --unset core.autocrlf"],
  ["text=auto", "a\r\nb\n", "echo '* text=auto' > .gitattributes", ""],
  ["ident", "$Id: old $\n", "echo 'file ident' > .gitattributes", ""],
  ["a filter that keeps the size", "abc\n", `${SWAP_CASE}; echo 'file filter=swap' > src/.gitattributes`, ""],
  ["a filter in a macro", "abc\n", `${SWAP_CASE}; printf '[attr]m filter=swap\\nfile m\\n' > .gitattributes`, ""],
  ["a filter no longer named", "abc\n", `${SWAP_CASE}; echo 'file filter=swap' > .gitattributes`, "rm .gitattributes"],
  [
    "a filter no longer defined",
    "abc\n",
    `${SWAP_CASE}; printf 'file filter=swap\\n!file filter\\n' > .git/info/attributes`,
    "git config --remove-section filter.swap",
  ],
])("a snapshot holds the raw bytes of a file that git converted by %s", (_, content, before, after) => {
  using repo = sandboxOnDisk();
  repo.write({ ...FILLER, "src/file": content });
  repo.sh(before);
  commitPacked(repo);
  repo.sh(after);
  const raw = repo.git("hash-object", "--no-filters", "src/file");
  expect(repo.git("rev-parse", ":src/file")).not.toBe(raw);
  expect(scan(repo).entry("src/file")?.id).toBe(raw);
});

test("the index vouches for an untouched file, but not for one rewritten with its size and mtime", () => {
  using repo = sandboxOnDisk();
  repo.sh("echo 1 > same; echo 1 > changed; touch -t 202001010000 same changed");
  commitPacked(repo);
  repo.sh("echo 2 > changed; touch -t 202001010000 changed; touch .git/index");
  expect(seededId(repo, "same")).toBe(repo.git("hash-object", "same"));
  expect(seededId(repo, "changed")).toBeUndefined();
});

test("the index does not vouch for an entry whose size git zeroed, having caught it changing within a tick", () => {
  using repo = sandboxOnDisk();
  repo.write({ racy: "1\n" });
  commitPacked(repo);
  expect(seededId(repo, "racy")).toBeString();
  const sizeAt = 12 + 36;
  const index = readFileSync(`${repo.root}/.git/index`).fill(0, sizeAt, sizeAt + 4);
  const withoutChecksum = index.fill(0, index.length - 20);
  repo.write({ ".git/index": withoutChecksum });
  expect(seededId(repo, "racy")).toBeUndefined();
});
