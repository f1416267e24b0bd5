import { expect, test } from "bun:test";
import { parse } from "jsonc-parser";
import { type Sandbox, sandbox } from "../../support/sandbox";

const SETTINGS = ".gemini/settings.json";
const init = (repo: Sandbox, ...flags: string[]) => repo.json("init", "--agent", "gemini", ...flags).agents[0];

test("hooks reach every worktree, stay out of git status, and --remove leaves nothing", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const linked = `${repo.base}/linked`;
  repo.git("worktree", "add", "--quiet", linked);
  const state = () => [repo.state(), repo.state(linked), repo.read(".git/info/exclude")];
  const before = state();

  init(repo);
  expect(parse(repo.read(`${linked}/${SETTINGS}`)).hooks.BeforeAgent[0].hooks[0].timeout).toBe(60_000);
  expect(repo.git("status", "--porcelain") + repo.git("-C", linked, "status", "--porcelain")).toBe("");
  expect(init(repo).changed).toBe(false);
  init(repo, "--remove");
  expect(state()).toEqual(before);
});

test("a tracked settings file keeps what it held, the user is warned, and --remove gives back its bytes", () => {
  const theirs = { hooks: [{ type: "command", command: "say done" }] };
  const hooks = JSON.stringify({ AfterAgent: [theirs] });
  const original = `{\n  // Ours.\n  "ui": { "theme": "x" },\n  "hooks": ${hooks}\n}\n`;
  using repo = sandbox({ [SETTINGS]: original });

  expect(repo.run("init", "--agent", "gemini", "--dry-run").stdout).toContain("leave them out of your commits");
  init(repo);
  expect(repo.read(SETTINGS)).toContain("// Ours.");
  expect(parse(repo.read(SETTINGS))).toMatchObject({ ui: { theme: "x" }, hooks: { AfterAgent: [theirs, {}] } });
  expect(repo.read(".git/info/exclude")).not.toContain(SETTINGS);
  init(repo, "--remove");
  expect(repo.read(SETTINGS)).toBe(original);
});

test("folder trust and switched-off hooks are reported, and never changed", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const given = (file: string, value: object) => {
    repo.write({ [`${repo.home}/.gemini/${file}`]: JSON.stringify(value) });
    return init(repo).nextStep;
  };

  expect(init(repo).nextStep).toContain("trust this folder");
  expect(repo.exists(`${repo.home}/.gemini`)).toBe(false);
  expect(given("trustedFolders.json", { [`${repo.base}/pro`]: "TRUST_FOLDER" })).toContain("trust this folder");
  expect(given("trustedFolders.json", { [`${repo.base}/other`]: "TRUST_PARENT" })).toStartWith("Start Gemini CLI");
  const refused = { [repo.base]: "TRUST_FOLDER", [repo.root]: "DO_NOT_TRUST" };
  expect(given("trustedFolders.json", refused)).toContain("trust this folder");
  const security = { folderTrust: { enabled: false } };
  expect(given("settings.json", { security })).toStartWith("Start Gemini CLI");
  expect(given("settings.json", { security, hooksConfig: { enabled: false } })).toContain("turned off");
});
