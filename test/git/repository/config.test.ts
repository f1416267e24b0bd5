import { expect, test } from "bun:test";
import fc from "fast-check";
import { parseGitConfig } from "../../../git/repository/config";
import { open, seeded } from "../../support/samples/git-layer";
import { sandbox } from "../../support/sandbox";
import { lacksGit } from "../../support/system/git-version";
import { PATH_WITH_TOOLS } from "../../support/system/tools";

const header = fc.constantFrom("[core]", "[CoRe] ", "[a.B]", '[a "B c"]', '[a\t"q\\"\\\\]"]', '[a ""]', "[a-1] # x");
// Versions of git disagree on a tab inside a value that is not quoted.
const piece = fc.constantFrom(
  ...["x", "é", " ", "  ", "=", "[y]", "\u00a0", "\u2028", '""', '" a;#\t"', '"\\""', '"a\\\nb"'],
  ...["\\n", "\\t", "\\b", "\\\\", '\\"', "\\\n", "\\\r\n", ' # "c', "; c\u2028d = 1", "#\re = 1"],
);
const setting = fc
  .tuple(fc.constantFrom("k", "\tKey-2", " k "), fc.option(fc.array(piece, { maxLength: 5 })))
  .map(([key, value]) => (value ? `${key}=${value.join("")}` : key));
const config = fc
  .tuple(
    fc.constantFrom("", "\ufeff"),
    header,
    fc.array(fc.oneof(header, setting, setting, fc.constantFrom("", "; note")), { maxLength: 8 }),
    fc.constantFrom("\n", "\r\n"),
  )
  .map(([mark, first, lines, end]) => mark + [first, ...lines].join(end));

test("a config file gives the settings that `git config` lists", () => {
  using repo = sandbox();
  fc.assert(
    fc.property(config, (text) => {
      repo.write({ settings: text });
      const listed = repo.exec(["git", "config", "--file", "settings", "-lz"]);
      fc.pre(listed.exitCode === 0);
      const settings = listed.stdout.split("\0").slice(0, -1);
      expect([...parseGitConfig(text)].map((pair) => pair.join("\n"))).toEqual(
        settings.map((entry) => (entry.includes("\n") ? entry : `${entry}\ntrue`)),
      );
    }),
    seeded(300),
  );
});

test.each([
  ["gitdir:project/", true],
  ["gitdir:other/", false],
  ["gitdir:PROJECT/", false],
  ["gitdir/i:PROJECT/", true],
  ["gitdir:./", false],
  ["gitdir:~/", false],
  ["onbranch:ma*", true],
  ["onbranch:main/", false],
  ["hasconfig:remote.*.url:https://example.com/**", true],
  ["hasconfig:remote.*.url:https://example.com/*", false],
])("an include under the condition %s applies as in git", (condition, applies) => {
  using repo = sandbox();
  repo.write({ [`${repo.home}/more`]: "[test]\nvalue = included\n" });
  repo.git("remote", "add", "origin", "https://example.com/team/project");
  repo.git("config", "--global", "test.value", "plain");
  repo.git("config", "--global", `includeIf.${condition}.path`, "more");
  expect(repo.git("config", "test.value")).toBe(applies ? "included" : "plain");
  expect(open(repo).config.get("test.value")).toBe(applies ? "included" : "plain");
});

test("a config file that includes itself is still read", () => {
  using repo = sandbox();
  repo.sh("printf '[include]\\npath = config\\n[test]\\nvalue = 1\\n' >> .git/config");
  expect(open(repo).config.flag("test.value")).toBe(true);
});

test.each([
  ["an unknown extension", "[core]\nrepositoryformatversion = 1\n[extensions]\nfuture = true"],
  ["an unknown hash", "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectFormat = blake3"],
  ["a later format", "[core]\nrepositoryformatversion = 2"],
])("a repository with %s is refused", (_, text) => {
  using repo = sandbox();
  repo.write({ ".git/config": text });
  expect(() => open(repo)).toThrow(expect.objectContaining({ code: "unsupported" }));
});

const NAMES = ["system", "xdg", "home", "other", "own", "variable", "default", "it's!"];
const excludes = (value: string) => `[core]\nexcludesFile = "${value}"\n`;
const COUNTED = { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "Core.ExcludesFile", GIT_CONFIG_VALUE_0: "~/variable" };
const INCLUDED = { ...COUNTED, GIT_CONFIG_KEY_0: "include.path", GIT_CONFIG_VALUE_0: "~/other.config" };
const NO_GLOBAL = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_SYSTEM: "../home/system.config" };

/** Each source of settings names an excludes file of its own, which ignores the file of that name. */
function expectIgnored(ignored: string | undefined, env: Record<string, string>, own?: string): void {
  using repo = sandbox();
  for (const name of NAMES) {
    repo.write({ [`../home/${name}`]: `${name}\n`, [`../home/${name}.config`]: excludes(`~/${name}`) });
  }
  repo.write({ "../home/.config/git/ignore": "default\n", "../elsewhere/git/ignore": "xdg\n" });
  repo.git("config", "--global", "core.excludesFile", "~/home");
  if (own !== undefined) repo.git("config", "core.excludesFile", own);
  Object.assign(repo.env, env);
  repo.turn("Write", Object.fromEntries(NAMES.map((name) => [name, name])));
  const kept = NAMES.filter((name) => name !== ignored).sort();
  expect(repo.git("ls-files", "--others", "--exclude-standard").split("\n")).toEqual(kept);
  expect(repo.json("show").changes.map(({ path }: { path: string }) => path)).toEqual(kept);
}

test.each<[string | undefined, Record<string, string>, string?]>([
  ["other", { GIT_CONFIG_GLOBAL: "../home/other.config" }],
  ["own", { GIT_CONFIG_GLOBAL: "../home/other.config" }, "~/own"],
  ["default", { GIT_CONFIG_GLOBAL: "" }],
  ["system", NO_GLOBAL],
  ["default", { ...NO_GLOBAL, GIT_CONFIG_NOSYSTEM: "1" }],
  ["system", { ...NO_GLOBAL, GIT_CONFIG_NOSYSTEM: "false" }],
  ["xdg", { GIT_CONFIG_GLOBAL: "/dev/null", XDG_CONFIG_HOME: "../elsewhere" }],
  ["variable", COUNTED, "~/own"],
  ["own", { ...COUNTED, GIT_CONFIG_COUNT: "0" }, "~/own"],
  ["other", INCLUDED],
  ["other", { ...COUNTED, GIT_CONFIG_PARAMETERS: "'a.b'= 'core.excludesFile=~/other'" }],
  ["it's!", { GIT_CONFIG_PARAMETERS: String.raw`'core.excludesfile'='~/it'\''s'\!''` }],
  [undefined, {}, ""],
])("%s is ignored, as in git, with %j", (...row) => expectIgnored(...row));

test.skipIf(lacksGit("2.53.0")).each([
  ["own", ":(optional)~/own"],
  ["default", ":(optional)~/missing"],
])("%s is ignored, as in git, with the path %s", (ignored, own) =>
  expectIgnored(ignored, { PATH: PATH_WITH_TOOLS }, own),
);
