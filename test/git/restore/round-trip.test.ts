import { expect, test } from "bun:test";
import { lstatSync } from "node:fs";
import { BINARY, sandbox } from "../../support/sandbox";
import { expectRoundTrip } from "../../support/scenarios/history";
import { lacksNonUtf8Names } from "../../support/system/names";
import { lacksUnprivileged, UNPRIVILEGED } from "../../support/system/users";

const FILES = { "a.txt": "a\n", "b.txt": "b\n", "src/c.txt": "c\n" };
const NESTED = "git init -q lib; echo one > lib/x; git -C lib add x; git -C lib commit -qm One";
const ODD_NAMES = `'é.txt' '日本語' "it's" '"q"' '[a]*' '-rf' 'a b ' 'back\\slash' "$(printf 'new\\nline')"`;

test.each([
  ["edits, renames and deletes", "", "echo more >> a.txt; mv b.txt src/moved.txt; rm src/c.txt; echo new > new.txt"],
  ["rewrites a file and renames it", "", "echo other > a.txt; mv a.txt z.txt"],
  ["renames a file, edits it and reuses its name", "", "mv a.txt z.txt; echo more >> z.txt; echo new > a.txt"],
  ["swaps two files", "", "mv a.txt t; mv b.txt a.txt; mv t b.txt"],
  ["rewrites a 6 MB binary file", "head -c 6000000 /dev/urandom > blob", "head -c 6000000 /dev/urandom > blob"],
  ["flips run bits", "chmod +x b.txt", "chmod +x a.txt; chmod -x b.txt"],
  ["retargets and deletes links", "ln -s a.txt l; ln -s src d; ln -s nowhere n", "ln -sfn b.txt l; rm d n; ln -s no m"],
  ["swaps a file for a link and a link for a file", "ln -s a.txt l", "rm l b.txt; echo x > l; ln -s a.txt b.txt"],
  ["swaps a file and a folder", "", "rm -r a.txt src; mkdir -p a.txt/deep; echo x > a.txt/deep/x; echo y > src"],
  ["swaps a folder for a link to another", "mkdir o; echo o > o/c.txt", "rm -r src; ln -s o src"],
  ["wipes uncommitted work", "echo wip >> a.txt; mkdir w; echo wip > w/new", "git reset -q --hard; git clean -qfd"],
  [
    "edits mixed line ends under text=auto",
    "echo '* text=auto' > .gitattributes; printf 'a\\r\\nb\\nc\\r\\n' > m; git add -A 2>&1; git commit -qm M",
    "printf 'd\\r\\ne\\n' >> m",
  ],
  ["changes files with odd names", `for n in ${ODD_NAMES}; do echo 1 > "./$n"; done`, `rm -- ${ODD_NAMES}; echo 2 > é`],
  ["keeps a file's size and mtime", "", "touch -r a.txt ../stamp; echo A > a.txt; touch -r ../stamp a.txt"],
  ["deletes a file of mode 600", "chmod 600 a.txt", "rm a.txt"],
  ["changes only permissions", "", "chmod 640 a.txt; chmod 444 b.txt; chmod 700 src"],
  ["changes the permissions of most files", "", "chmod -R go-rwx a.txt b.txt src"],
  ["deletes a private folder", "chmod 700 src", "rm -r src"],
  ["makes and removes empty folders", "mkdir -p old/empty", "rm -r old; mkdir -p new/empty"],
  ["empties one folder and fills another", "mkdir empty", "rm src/c.txt; echo x > empty/x"],
  ["makes a hard link", "", "ln a.txt twin.txt"],
  ["edits a hard-linked file", "ln a.txt twin.txt", "echo more >> a.txt"],
  ["edits a tracked file that is also ignored", "echo '*.txt' > .gitignore", "echo more >> a.txt; rm src/c.txt"],
  ["deletes everything", "", "rm -r a.txt b.txt src"],
])("undo and redo are exact when the turn %s", (_, setUp, script) => {
  using repo = sandbox(FILES);
  repo.sh(setUp);
  expectRoundTrip(repo, script);
  expect(repo.fsck()).toBe("");
});

test.skipIf(lacksNonUtf8Names())("undo and redo are exact when the turn changes names that are not UTF-8", () => {
  using repo = sandbox(FILES);
  repo.sh(`mkdir "$(printf 'd\\377')"; echo 1 > "$(printf 'd\\377/caf\\351')"`);
  expectRoundTrip(repo, `rm -r d?; echo 2 > "$(printf 'x\\376')"; ln -s "$(printf 't\\375')" link`);
  expect(repo.fsck()).toBe("");
});

test("a file in a nested repository makes the round trip, and that repository's .git is untouched", () => {
  using repo = sandbox(FILES);
  repo.sh(NESTED);
  const before = repo.state(`${repo.root}/lib/.git`);
  expectRoundTrip(repo, "echo two > lib/x; echo new > lib/y");
  expect(repo.state(`${repo.root}/lib/.git`)).toEqual(before);
});

function stamps(root: string, paths: string[]): string[] {
  return paths.map((path) => {
    const { ino, mtimeNs, ctimeNs } = lstatSync(`${root}/${path}`, { bigint: true });
    return `${path} ${ino} ${mtimeNs} ${ctimeNs}`;
  });
}

test("undoing an edit to 1 file of 1,000 leaves the others' times and inodes", () => {
  const others = Array.from({ length: 999 }, (_, at) => `d${at % 10}/f${at}`);
  using repo = sandbox();
  repo.write(Object.fromEntries([...others, "d0/one"].map((path) => [path, "same\n"])));
  const before = stamps(repo.root, others);
  expectRoundTrip(repo, "echo changed > d0/one");
  expect(stamps(repo.root, others)).toEqual(before);
});

test.each([
  ["changed nothing", "true", "true"],
  ["was already taken back by hand", "echo new > a.txt", "echo a > a.txt"],
])("undo writes no file for a turn that %s", (_, script, byHand) => {
  using repo = sandbox(FILES);
  repo.turn("Work", script);
  repo.sh(byHand);
  const paths = [".", ...Object.keys(repo.state())];
  const before = stamps(repo.root, paths);
  expect(repo.json("undo").files).toEqual({ restored: [], removed: [], skipped: [] });
  expect(stamps(repo.root, paths)).toEqual(before);
});

test.skipIf(lacksUnprivileged()).each([
  ["edits a file in a read-only folder", "chmod 555 src", "echo more >> src/c.txt"],
  ["makes a read-only tree", "", "mkdir -p m/n; echo x > m/n/x; chmod -R a-w m"],
  ["deletes a read-only tree", "chmod -R a-w src", "chmod -R u+w src; rm -r src"],
])("without root's rights, undo and redo are exact when the turn %s", (_, setUp, script) => {
  using repo = sandbox(FILES);
  repo.sh(setUp);
  const before = repo.state();
  repo.turn("Work", script);
  const after = repo.state();
  repo.ok([...UNPRIVILEGED, BINARY, "undo"]);
  expect(repo.state()).toEqual(before);
  repo.ok([...UNPRIVILEGED, BINARY, "redo"]);
  expect(repo.state()).toEqual(after);
});
