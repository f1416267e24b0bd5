import { expect, test } from "bun:test";
import { lstatSync, readlinkSync, realpathSync } from "node:fs";
import { userConfig } from "../../support/agents/acp";
import { BINARY } from "../../support/sandbox";
import { installedProject } from "../../support/scenarios/installed";
import { Team } from "../../support/scenarios/team";
import { cannotMount, mounted } from "../../support/system/mounts";
import { oddLetter } from "../../support/system/names";
import { asUser, lacksOtherUsers } from "../../support/system/users";

const ALL = [".env", "data", "node_modules"];

test("a fork gets the ignored files as they are, and writing to them leaves the parent's alone", () => {
  using repo = installedProject();
  repo.write({ ".npmrc": "not ignored, but a credential file\n" });
  repo.sh(`chmod 600 .env; chmod 755 node_modules/dep/index.js; touch -t 202001020000 data/dev.db; mkdir data/empty
    printf x > "data/$(printf 'caf${oddLetter("é")}')"`);
  const before = repo.state();
  const fork = repo.json("fork", "--worktree", "--title", "With a cache");

  expect(fork).toMatchObject({ directory: `${repo.root}-with-a-cache`, notCopied: [], files: { skipped: [] } });
  expect(fork.copied).toEqual([".env", ".npmrc", "data", "node_modules"]);
  expect(repo.state(fork.directory)).toEqual(before);
  expect(lstatSync(`${fork.directory}/data/dev.db`)).toMatchObject({ nlink: 1, mtime: new Date("2020-01-02") });
  repo.sh(`cd ${fork.directory}; for file in .env data/dev.db node_modules/dep/index.js; do echo more >> $file; done`);
  expect(repo.state()).toEqual(before);
});

test("links into the old checkout lead into the new one, and those that are recorded are not merged back", () => {
  using repo = installedProject();
  repo.sh(`ln -s ../packages/lib node_modules/near; ln -s "$PWD/packages/lib" node_modules/absolute; mkdir ../shared
    ln -s project ../alias; ln -s ${repo.base}/alias/packages/lib node_modules/aliased; ln -s ../../shared node_modules/out
    ln -s "$PWD/data" recorded; ln -s ../shared beside`);
  const { directory, session, notes } = repo.json("fork", "--worktree", `${repo.base}/far/away`);

  const links = ["near", "absolute", "aliased", "out", "../recorded"];
  const places = links.map((link) => realpathSync(`${directory}/node_modules/${link}`));
  expect(places).toEqual([...Array(3).fill(`${directory}/packages/lib`), `${repo.base}/shared`, `${directory}/data`]);
  expect([readlinkSync(`${directory}/beside`), notes]).toEqual(["../shared", [expect.stringContaining("recorded")]]);
  repo.json("-C", directory, "run", "--", "touch", "new.js");
  expect(repo.json("merge", session).files.restored).toEqual(["new.js"]);
});

test("Python environments, agents' state and other worktrees are left, and named with the way to get them", () => {
  using repo = installedProject({ ".git/info/exclude": "venv/\n.claude/\n.trees/\n" });
  repo.write({
    "venv/pyvenv.cfg": "home = /usr/bin\n",
    ".venv/pyvenv.cfg": "home = /usr/bin\n",
    ".venv/.gitignore": "*\n",
    ".venv/bin/pip": `#!${repo.root}/.venv/bin/python\n`,
    ".claude/scheduled_tasks.lock": "1",
    ".claude/skills/mine.md": "mine\n",
    "data/server.pid": "1",
    "node_modules/addon/build/CMakeCache.txt": "",
  });
  repo.git("worktree", "add", "--quiet", "--detach", ".trees/other");
  const { directory, notCopied } = repo.json("fork", "--worktree", ".trees/new");

  expect(notCopied).toEqual([
    { path: ".claude/scheduled_tasks.lock", reason: "agent_state" },
    { path: ".trees/other", reason: "worktree" },
    { path: ".venv", reason: "absolute_paths" },
    { path: "venv", reason: "absolute_paths" },
  ]);
  const has = (path) => repo.exists(`${directory}/${path}`);
  expect([".claude/skills/mine.md", "node_modules/addon/build/CMakeCache.txt"].every(has)).toBe(true);
  expect([".venv", "venv", ".trees", "data/server.pid"].filter(has)).toEqual([]);
  expect(repo.run("fork", "--worktree").stderr).toMatch(/Not copied: \.venv, venv: it holds absolute paths.*--setup/);
});

test.each([
  ["the file alone", ".env\n", undefined, [], [".env", "data/.env"]],
  ["a file saved on Windows", "\ufeff# ours\r\n/.env\r\nnode_modules/\r\n", undefined, [], [".env", "node_modules"]],
  ["an empty file", "", undefined, [], []],
  ["a file that names what is tracked", "app.js\ndata/dev.db\n", undefined, [], ["data/dev.db"]],
  ["a path in a dependency", "node_modules/dep/.env\n", undefined, [], ["node_modules/dep/.env"]],
  ["all but one", "*\n!data/\n", undefined, [], [".env", "node_modules"]],
  ["a named environment", "py.local\n", undefined, [], ["py.local"]],
  ["copy: true over the file", ".env\n", true, [], ALL],
  ["copy: false over the file", ".env\n", false, [], []],
  ["a list over the file", ".env\n", ["data"], [], ["data"]],
  ["--no-copy over both", ".env\n", true, ["--no-copy"], []],
])(".worktreeinclude and worktree.copy decide: %s", (_, include, copy, flags, copied) => {
  using repo = installedProject({
    ".worktreeinclude": include,
    ".mendcode.yaml": JSON.stringify({ worktree: { copy } }),
  });
  repo.write({ "data/.env": "A=1", "node_modules/dep/.env": "A=2", "py.local/pyvenv.cfg": "" });
  const fork = repo.json("fork", "--worktree", ...flags);

  expect(fork.copied).toEqual(copied);
  const ignored = repo.git("-C", fork.directory, "ls-files", "--others", "--ignored", "--exclude-standard");
  const inParent = repo.git("ls-files", "--others", "--ignored", "--exclude-standard", "--", "none", ...copied);
  expect(ignored).toBe(inParent);
});

test("what the list leaves is named, and a list that is not UTF-8 or too long is refused before anything is made", () => {
  using repo = installedProject({ ".worktreeinclude": ".env\n" });
  expect(repo.run("fork", "--worktree").stderr).toContain("data, node_modules: not listed in .worktreeinclude");
  repo.write({ ".worktreeinclude": Buffer.from("\ufeff.env\r\n", "utf16le") });
  expect(repo.refusal("fork", "--worktree").message).toContain(".worktreeinclude is not UTF-8");
  repo.sh("head -c 2000000 /dev/zero > ../huge; ln -sf ../huge .worktreeinclude");
  expect(repo.refusal("fork", "--worktree").message).toContain("larger than 1 MiB");
  expect(repo.json("sessions").sessions).toHaveLength(2);
});

test("a folder comes whole or not at all, within the limit", () => {
  using repo = installedProject();
  userConfig(repo, { worktree: { copyLimit: "3 MiB" } });
  repo.write({ "node_modules/dep/big": Buffer.alloc(2 << 20), "data/big": Buffer.alloc(1.5 * 2 ** 20) });
  repo.write({ "dist/huge": Buffer.alloc(4 << 20) });
  const { directory, copied, notCopied } = repo.json("fork", "--worktree");

  expect([copied, notCopied.map(({ path, reason }) => `${path} ${reason}`)]).toEqual([
    [".env", "node_modules"],
    ["data too_large", "dist too_large"],
  ]);
  expect(repo.sh(`ls -A ${directory}`)).toBe(".env\n.git\n.gitignore\napp.js\nnode_modules\npackages\n");
});

test("a fork of an earlier turn gets nothing that its snapshots would take, nor anything through a link", () => {
  using repo = installedProject();
  repo.turn("Link", `rm -r packages; mkdir ../outside; ln -s ../outside packages`);
  repo.turn("Later", "rm packages; mkdir packages; echo '/cache/' >> .gitignore");
  repo.write({ "cache/a": "a", "packages/a.local": "a", "own/.gitignore": "*\n", "own/b": "b" });
  const { directory, copied, notCopied } = repo.json("fork", "2", "--worktree");

  expect([copied, notCopied]).toEqual([[...ALL, "own"], [{ path: "cache", reason: "not_ignored" }]]);
  expect([repo.sh("ls ../outside"), repo.read(`${directory}/own/b`)]).toEqual(["", "b"]);
});

test("a fork of a fork copies from its parent's worktree, and lies beside the project", () => {
  using repo = installedProject();
  const first = repo.json("fork", "--worktree", "--title", "One");
  repo.write({ [`${first.directory}/.env`]: "TOKEN=other\n" });
  const { directory } = repo.json("fork", "-s", "One", "--worktree", "--title", "One");
  expect([directory, repo.read(`${directory}/.env`)]).toEqual([`${repo.root}-one-2`, "TOKEN=other\n"]);
});

test("a fetched session, and a fork of its fork, get no credential file and no set-up unless asked", () => {
  using team = new Team({ ".gitignore": "node_modules/\n.env\nconfig/\n" });
  const { desktop } = team;
  const session = team.start();
  desktop.write({ ".env": "A=1", "config/tls.key": "k", "config/app.ini": "i", "node_modules/dep/ca.pem": "c" });
  userConfig(desktop, { worktree: { setup: "touch config/ran" } });
  const files = ({ directory }) => desktop.git("-C", directory, "ls-files", "-oi", "--exclude-standard").split("\n");

  const fork = desktop.json("fork", "-s", session, "--worktree");
  expect(files(fork)).toEqual(["config/app.ini", "node_modules/dep/ca.pem"]);
  expect(fork).toMatchObject({ unapprovedSetup: "touch config/ran", notCopied: [{ path: ".env" }, {}] });
  expect(files(desktop.json("fork", "--worktree", "--credentials", "--approve-setup"))).toHaveLength(5);
  desktop.json("fork");
  desktop.json("session", "delete", session, "--yes");
  expect(files(desktop.json("fork", "--worktree"))).toEqual(files(fork));

  desktop.turn("My own", "true", "--new");
  expect(files(desktop.json("fork", "--worktree"))).toHaveLength(5);
});

test.skipIf(lacksOtherUsers())("an unreadable file is named, and the rest comes", () => {
  using repo = installedProject();
  repo.write({ "data/postgres/rows": "r", "data/closed": "c" });
  repo.sh(
    `chmod 755 ${repo.base}; chown -R 65534 ${repo.base}; chown 0 data/postgres data/closed; chmod 700 data/postgres data/closed`,
  );
  const asNobody = [...asUser(65534), BINARY, "--json"];
  const { directory, notCopied } = JSON.parse(repo.ok([...asNobody, "fork", "--worktree"]));
  expect(notCopied).toEqual(["data/closed", "data/postgres"].map((path) => ({ path, reason: "unreadable" })));
  expect(repo.sh(`ls ${directory}/data`)).toBe("dev.db\n");
});

const CLONING = "a disk that can clone";
const SMALL = "a disk of 8 MiB";

test.skipIf(cannotMount(CLONING))(
  "where the file system can clone, the limit does not apply and no room is taken",
  () => {
    using disk = mounted(CLONING);
    using repo = installedProject({ ".mendcode.yaml": "worktree:\n  copyLimit: 1 MiB\n" }, disk.root);
    repo.write({ "node_modules/dep/big": Buffer.alloc(100 << 20, "x") });
    const before = disk.usedKilobytes();

    expect(repo.run("fork", "--worktree", "../try").stderr).toContain("Cloned .env, data, node_modules (100.0 MiB)");
    expect(disk.usedKilobytes() - before).toBeLessThan(10_000);
    repo.sh(
      "cmp node_modules/dep/big ../try/node_modules/dep/big; echo y | dd of=../try/node_modules/dep/big conv=notrunc",
    );
    expect(repo.sh("head -c 2 node_modules/dep/big")).toBe("xx");
  },
);

test.skipIf(cannotMount(SMALL))("on a disk that fills up, the fork is made without what does not fit", () => {
  using disk = mounted(SMALL);
  using repo = installedProject();
  repo.write({ "node_modules/dep/big": Buffer.alloc(16 << 20, "x") });
  const { directory, copied, notCopied } = repo.json("fork", "--worktree", `${disk.root}/try`);
  expect([copied, notCopied]).toEqual([[".env", "data"], [{ path: "node_modules", reason: "no_space" }]]);
  expect(repo.sh(`ls -A ${directory}`)).toBe(".env\n.git\n.gitignore\napp.js\ndata\npackages\n");
});

test("a fetched fork's worktree stays foreign under a new session, and no folder of secrets reaches it", () => {
  using team = new Team({ ".gitignore": "secrets/\n.terraform/\n" });
  const { desktop } = team;
  const session = team.start();
  desktop.write({ "secrets/prod/db.txt": "s", ".terraform/terraform.tfstate": "s", ".terraform/providers/aws": "p" });
  userConfig(desktop, { worktree: { setup: "true" } });
  const { directory } = desktop.json("fork", "-s", session, "--worktree");
  expect(desktop.git("-C", directory, "ls-files", "-oi", "--exclude-standard")).toBe(".terraform/providers/aws");
  desktop.json("-C", directory, "run", "--new", "--", "true");
  expect(desktop.json("-C", directory, "fork", "--worktree").unapprovedSetup).toBe("true");
});

test("a script of pnpm's looks for modules in the fork, and a recorded link is moved even with --no-copy", () => {
  using repo = installedProject();
  const shim = (root) => `#!/bin/sh\nexport NODE_PATH="${root}/node_modules/.pnpm:${repo.root}-other/lib"\n`;
  repo.write({ "node_modules/.bin/tool": shim(repo.root) });
  repo.sh('ln -s "$PWD/packages" link');
  const [copied, bare] = [[], ["--no-copy"]].map((flags) => repo.json("fork", "--worktree", ...flags).directory);
  expect([repo.read(`${copied}/node_modules/.bin/tool`), readlinkSync(`${bare}/link`)]).toEqual([
    shim(copied),
    `${bare}/packages`,
  ]);
});

test("where no snapshot can be taken any more, a turn is forked without the copies, and that is said", () => {
  using repo = installedProject();
  userConfig(repo, { limits: { paths: 2 } });
  expect(repo.run("fork", "1", "--worktree", "../try")).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining("No ignored file is copied"),
  });
  expect(repo.read("../try/app.js")).toBe("app 1\n");
});

test("a config that cannot be read is named, since it may have said what to copy", () => {
  using repo = installedProject();
  repo.write({ ".mendcode.yaml": "worktree:\n\tcopy: false\n" });
  expect(repo.run("fork", "--worktree").stderr).toMatch(/warning: The last valid config is used.*mendcode.yaml:2/);
});
