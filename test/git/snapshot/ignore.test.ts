import { expect, test } from "bun:test";
import fc from "fast-check";
import { lineage } from "../../../git/base/paths";
import { IgnoreRules } from "../../../git/snapshot/ignore";
import { capturedPaths, scan, seeded } from "../../support/samples/git-layer";
import { sandbox } from "../../support/sandbox";

const FOLDERS = ["", "a/", "a/b/", "a/b/a/", "B/"];
const NAMES = ["c", "ab", "Ab.c", "é", "a b", "c ", "[a]", "*", "!c", "#c", "-", "]", "1", "\\"];
const PATHS = FOLDERS.flatMap((folder) => NAMES.map((name) => folder + name));
const PIECES = [
  ...["a", "b", "c", "A", "B", ".c", "é", "1", " ", "-", "]", "[", "!", "#", "\r", "\0", "*", "*", "?", "??"],
  ...["\\", "\\ ", "\\*", "\\!", "\\#", "\\[", "\\\\", "\\A", "[a-c]", "[!a]", "[^a-b]", "[]]", "[A-C]", "[A]"],
  ...["[c-a]", "[a-]", "[--1]", "[\\]]", "[[:alpha:]]", "[[:upper:]]", "[![:punct:]]", "[[:no:]]", "[[:a]", "[/]"],
];
const segment = fc.oneof(
  fc.constantFrom("a", "b", "*", "**", "***"),
  fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join("")),
);
const line = fc
  .tuple(
    fc.constantFrom("", "", "", "/", "!", "!/"),
    fc.array(segment, { minLength: 1, maxLength: 3 }),
    fc.constantFrom("", "", "", "/", " "),
  )
  .map(([start, segments, end]) => start + segments.join("/") + end)
  // Versions of git disagree on whether the stars in `a**/b` cross folders.
  .filter((text) => !/^[^*?[\\]*[^/*!]\*\*/.test(text) && !/.!\*\*/.test(text));
const file = fc.array(line, { minLength: 1, maxLength: 6 }).map((lines) => lines.join("\n"));

test.each([false, true])("ignore rules select the files that git does, with core.ignoreCase %p", (ignoreCase) => {
  using repo = sandbox();
  repo.write(Object.fromEntries(PATHS.map((path) => [path, ""])));
  repo.git("config", "core.ignoreCase", String(ignoreCase));
  fc.assert(
    fc.property(file, file, file, (exclude, top, nested) => {
      repo.write({ ".git/info/exclude": exclude, ".gitignore": top, "a/.gitignore": nested });
      const outer = new IgnoreRules(Buffer.from(top), "", ignoreCase, IgnoreRules.of([exclude], ignoreCase));
      const inner = new IgnoreRules(Buffer.from(nested), "a", ignoreCase, outer);
      const kept = PATHS.filter(
        (path) => ![...lineage(path)].some((at) => (at.startsWith("a/") ? inner : outer).matches(at, at !== path)),
      );
      const listed = repo.git("ls-files", "-oz", "--exclude-standard").split("\0");
      expect(kept).toEqual(PATHS.filter((path) => listed.includes(path)));
    }),
    seeded(250),
  );
});

test.each([
  ["a byte order mark and CRLF", "printf '\\357\\273\\277x\\r\\ny\\r\\n' > .gitignore"],
  ["a linked .gitignore", "echo x > rules; ln -s rules .gitignore"],
  ["a folder named .gitignore", "mkdir .gitignore; echo x > .gitignore/x"],
  ["a linked file of global excludes", "echo x > ~/real; ln -s real ~/link; git config core.excludesFile '~/link'"],
  ["global excludes that link to themselves", "ln -s loop ~/loop; git config core.excludesFile '~/loop'"],
])("a snapshot treats %s as git does", (_, setUp) => {
  using repo = sandbox();
  repo.sh(`touch x y z; ${setUp}`);
  const listed = repo.git("ls-files", "-o", "--exclude-standard").split("\n");
  expect(capturedPaths(repo, scan(repo))).toEqual(listed);
});

test("a pattern that would make a backtracking matcher hang is answered", () => {
  const rules = IgnoreRules.of([`${"*a".repeat(60)}*[b]`, `${"**/".repeat(60)}[b]`], false);
  expect(rules.matches("a".repeat(250), false)).toBe(false);
  expect(rules.matches(`${"a/".repeat(200)}a`, false)).toBe(false);
  expect(rules.matches(`${"a".repeat(250)}b`, false)).toBe(true);
});
