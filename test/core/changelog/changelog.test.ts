import { expect, test } from "bun:test";
import { COMMANDS } from "../../../cli/catalogue";
import { RELEASES } from "../../../core/changelog/releases";
import { FORMAT } from "../../../git/base/stored-json";
import { version } from "../../../package.json";
import { sandbox } from "../../support/sandbox";

const capabilities = RELEASES.flatMap((release) => release.capabilities);

test("the changelog has this version and format, every command that people run, and no id twice", () => {
  const named = new Set(capabilities.flatMap(({ commands }) => commands.map((line) => line.split(" ")[0])));
  expect([...COMMANDS.keys()].filter((name) => !named.has(name))).toEqual(["hook"]);
  expect(RELEASES.find(({ date }) => date)?.version).toBe(version);
  expect(RELEASES[0]?.format).toBe(FORMAT);
  expect(new Set(capabilities.map(({ id }) => id)).size).toBe(capabilities.length);
});

test("an entry is new until it has been shown, in any folder", () => {
  using repo = sandbox();
  const seen = `${repo.home}/.local/share/mendcode/changelog-seen`;
  expect(repo.json("-C", repo.home, "changelog").new).toBe(capabilities.length);
  expect(repo.run("changelog").stdout).toMatch(/^Not yet released\n(?!.*\(new\)).*\n0\.1\.0 \(2026-12-25\)\n/s);
  repo.write({ [seen]: `${repo.read(seen).replace("\nusage\n", "\n")}from-a-later-version\n` });
  expect(repo.run("changelog", "--new").stdout).toMatch(
    /^Not yet released\n {2}Add up tokens.* \(new\)\n {4}`mendcode usage --by model`\n$/,
  );
  expect(repo.run("changelog", "--new").stdout).toBe("Nothing is new since you last looked.\n");
  expect(repo.read(seen)).toContain("from-a-later-version");
});

test("a data folder that cannot be written costs only a warning", () => {
  using repo = sandbox();
  repo.write({ [`${repo.home}/.local`]: "a file" });
  const { exitCode, stdout, stderr } = repo.run("changelog");
  expect([exitCode, stdout, stderr]).toEqual([0, expect.stringContaining("0.1.0"), expect.stringMatching(/^warning/)]);
});
