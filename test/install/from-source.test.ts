import { expect, test } from "bun:test";
import { readFileSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { version } from "../../package.json";
import { type Sandbox, sandbox } from "../support/sandbox";
import { prompt, QUIET, sessionTitles } from "./installed-hook";

const ROOT = resolve(import.meta.dir, "../..");

/** With this machine's own npm settings, which name its registry, but none that the running script was given. */
function npm(repo: Sandbox, cwd: string, ...args: string[]): string {
  const own = Object.entries(process.env).filter(([name]) => !/^(?:npm_(?!config_registry)|INIT_CWD)/.test(name));
  const PATH = process.env.PATH?.split(":").filter((folder) => !folder.includes("node_modules"));
  const env = { ...Object.fromEntries(own), PATH: PATH?.join(":") };
  return repo.ok(["npm", ...args, "--no-audit", "--no-fund"], { cwd, env });
}

function installGlobally(repo: Sandbox, source: string): string {
  npm(repo, repo.base, "install", "--global", "--prefix", `${repo.base}/global`, source);
  const program = `${repo.base}/global/bin/mendcode`;
  expect(realpathSync(program)).toStartWith(`${repo.base}/global/`);
  expect(readFileSync(program).subarray(0, 2).toString()).not.toBe("#!");
  expect(repo.ok([program, "--version"])).toBe(`mendcode ${version}\n`);
  return program;
}

test("a packed tarball installs the binary, whose hooks outlast an upgrade and do no harm after an uninstall", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  npm(repo, ROOT, "pack", "--pack-destination", repo.base);
  const tarball = `${repo.base}/mendcode-${version}.tgz`;
  const program = installGlobally(repo, tarball);
  repo.ok([program, "init", "--agent", "claude"]);
  expect(prompt(repo, "Before")).toEqual(QUIET);

  repo.sh(`cd ..; tar -xzf ${tarball}; sed -i.old 's/"version": ".*"/"version": "99.0.0"/' package/package.json`);
  repo.sh("cd ..; tar -cf newer.tar package");
  installGlobally(repo, `${repo.base}/newer.tar`);
  expect(prompt(repo, "After")).toEqual(QUIET);

  npm(repo, repo.base, "uninstall", "--global", "--prefix", `${repo.base}/global`, "mendcode");
  expect(prompt(repo, "Gone")).toEqual(QUIET);
  expect(sessionTitles(repo)).toEqual(["After", "Before"]);
});

test("a git URL builds and installs the binary", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.sh(`git init --quiet --bare ../mendcode.git; export GIT_DIR=$PWD/../mendcode.git GIT_WORK_TREE='${ROOT}'
    cd "$GIT_WORK_TREE"; git add -A; git commit --quiet -m Sources`);
  const program = installGlobally(repo, `git+file://${repo.base}/mendcode.git`);
  repo.ok([program, "run", "--", "rm", "a.txt"]);
  repo.ok([program, "undo"]);
  expect(repo.read("a.txt")).toBe("a\n");
});
