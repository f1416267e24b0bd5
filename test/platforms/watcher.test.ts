import { describe, expect, test } from "bun:test";
import { appendFileSync, closeSync, cpSync, lstatSync, openSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { realPath } from "../../git/base/disk";
import { platform } from "../../git/platform/current";
import { readHead } from "../../git/snapshot/cache-file";
import { statCacheFile } from "../../git/snapshot/scan";
import { openCache } from "../../git/snapshot/suspects";
import { WatchedFolders } from "../../git/watch/watched-folders";
import { HookSession } from "../support/agents/hooks";
import { coldScan, OPEN_POLICY, open, scan, seeded, settle } from "../support/samples/git-layer";
import { BINARY, type Sandbox, sandbox } from "../support/sandbox";
import { until } from "../support/scenarios/recording";
import { lacksWatcher, watcherOf } from "../support/scenarios/watcher";
import { cannotMount } from "../support/system/mounts";
import { isRunning } from "../support/system/processes";
import { succeeds } from "../support/system/tools";

const ON = { watch: "on", trust: {} } as const;
const FILES = { "a/b/x": "1", "a/b/c/y": "2", "d/z": "3", "e/f/w": "4", ".gitignore": "*.log\nout/\n", "e/out/o": "5" };

/** A shell command that writes to a file without an event in its folder. */
const unseen = (path) => `ln ${path} ../link; echo unseen >> ../link; rm ../link`;

function project(files = FILES): Sandbox {
  const repo = sandbox(files);
  repo.write({ "../home/.config/mendcode/config.yaml": "snapshot: { watch: on }\n" });
  return repo;
}

/** The folders that the next scan would check. */
function suspects(repo: Sandbox): string[] | undefined {
  const repository = open(repo);
  const file = statCacheFile(repository);
  const { suspects } = openCache(repository, { ...OPEN_POLICY, ...ON }, file, readHead(file));
  return suspects?.folders?.map((folder) => folder.path()).sort();
}

/** Scans until the watcher vouches for every folder but the root, which each scan enters. */
async function vouchedFor(repo: Sandbox): Promise<void> {
  await until(
    () => Boolean(scan(repo, ON)) && suspects(repo)?.join() === "",
    () => `no suspects but ${suspects(repo)}`,
  );
}

async function watched(repo = project(), program = BINARY): Promise<Sandbox> {
  repo.ok([program, "run", "--", "true"]);
  await until(() => watcherOf(repo) !== undefined);
  await vouchedFor(repo);
  return repo;
}

/** Once stamps are trusted and folders surveyed, only the watcher stands between the next change and a scan. */
function comeToRest(repo: Sandbox): void {
  for (const _ of [1, 2, 3, 4, 5]) {
    settle();
    scan(repo, ON);
  }
}

function expectWhole(repo: Sandbox): void {
  expect(scan(repo, ON).snapshot).toEqual(coldScan(repo).snapshot);
}

describe.skipIf(lacksWatcher())("with a watcher", () => {
  test("a scan checks only the folders in which something has happened", async () => {
    using repo = await watched();
    repo.sh("echo more >> a/b/c/y; echo built > e/out/o");
    expect(suspects(repo)).toEqual(["", "a/b/c"]);
    expect(repo.json("status").watcher).toEqual({ watching: true });
  });

  test.each([
    ["a folder is renamed, and written in afterwards", "mv a g", "echo 9 > g/b/c/y"],
    ["two folders change places", "mv a t; mv e a; mv t e", "echo 9 > e/b/c/y; echo 8 > a/f/w"],
    ["a folder is moved out, written in and moved back", "mv a ../a; echo 9 > ../a/b/c/y; mv ../a a", "echo 8 > a/b/x"],
    ["a folder is made anew", "rm -r a; mkdir -p a/b/c; echo 9 > a/b/c/y", "echo 8 > a/b/c/y"],
    ["a folder stops being ignored", "echo '*.log' > .gitignore", "echo 9 > e/out/o"],
    ["a deep rule ignores a file", "echo new > a/b/c/n", "echo n > a/b/.gitignore"],
    ["git's own excludes change", "echo new > a/b/c/n", "echo n >> .git/info/exclude"],
    ["an ignored file is added to git", "git add -f e/out/o", "echo 9 > e/out/o"],
    ["a file is written through a hard link in another folder", "ln a/b/c/y d/link", "echo 9 >> d/link"],
    ["a file is written through a hard link outside", "echo 1 > ../far; ln ../far a/b/near", "echo 9 >> ../far"],
    ["only permissions change", "chmod 755 a/b/x", "chmod 700 a/b/c"],
    ["a folder becomes a link", "mv a/b ../b; ln -s ../../b a/b", "rm a/b; mv ../b a/b; echo 9 > a/b/c/y"],
    [
      "a folder becomes a link, and then another folder",
      "mv a ../moved; ln -s ../moved a",
      "rm a; cp -r ../moved a",
      "echo 9 >> a/b/x",
    ],
    ["a file is linked to from a new folder", "mkdir n; ln a/b/x n/l", "echo 9 >> n/l"],
    ["a file is linked to from a folder with another link", "ln d/z d/z2", "ln a/b/x d/l", "echo 9 >> d/l"],
    ["a folder's name is no UTF-8", "mkdir \"$(printf 'd/\\351')\"", "echo 9 > \"$(printf 'd/\\351/\\351')\""],
  ])("%s", async (_, ...scripts) => {
    using repo = await watched();
    for (const script of scripts) {
      repo.sh(script);
      expectWhole(repo);
      comeToRest(repo);
    }
  });

  test("a folder is made anew while a process holds the old one", async () => {
    using repo = await watched();
    const held = openSync(`${repo.root}/a/b`, "r");
    repo.sh("rm -r a/b; mkdir a/b; echo 1 > a/b/x");
    comeToRest(repo);
    repo.sh("echo 9 >> a/b/x");
    expectWhole(repo);
    closeSync(held);
  });

  test.skipIf(cannotMount("a disk of 8 MiB"))("a disk is mounted on a folder, written to and unmounted", async () => {
    using repo = await watched();
    repo.sh("mount -t tmpfs tmpfs a/b");
    try {
      for (const script of ["echo 1 > a/b/on-it", "echo 2 >> a/b/on-it", "umount a/b", "echo 9 >> a/b/x"]) {
        repo.sh(script);
        expectWhole(repo);
        comeToRest(repo);
      }
    } finally {
      repo.exec(["umount", "a/b"]);
    }
  });

  test("a write that sends no event is found before a turn's first call and by its end", async () => {
    using repo = await watched();
    // Through the binary, since a scan under another policy would leave it no cache.
    for (const _ of [1, 2, 3]) repo.turn("Rest", "sleep 0.05");
    repo.sh(`${unseen("a/b/x")}; ${unseen("d/z")}`);
    expect(suspects(repo)).not.toContain("a/b");
    const agent = new HookSession(repo);
    agent.prompt("Edit");
    agent.shell(`echo 9 > a/b/new; echo agent >> d/z; ${unseen("e/f/w")}`);
    agent.stop();
    expect(repo.ok([BINARY, "undo"])).toMatch(/skipped +a\/b\/x/);
    expect(["a/b/x", "d/z", "e/f/w"].map((path) => repo.read(path))).toEqual(["1unseen\n", "3unseen\n", "4"]);
    expect(repo.exists("a/b/new")).toBe(false);
  });

  test("such a write of the user's between two calls is not the second's, which writes in the same folder", async () => {
    using repo = await watched();
    for (const _ of [1, 2, 3]) repo.turn("Rest", "sleep 0.05");
    const agent = new HookSession(repo);
    agent.prompt("Edit");
    agent.shell("true");
    // The survey after the call has ended by then, or else it finds the write in time.
    await Bun.sleep(100);
    repo.sh(`${unseen("a/b/x")}; sleep 0.05`);
    agent.shell("echo 9 > a/b/new");
    agent.stop();
    expect(repo.ok([BINARY, "undo"])).toMatch(/skipped +a\/b\/x/);
    expect([repo.read("a/b/x"), repo.exists("a/b/new")]).toEqual(["1unseen\n", false]);
  });

  test.each([
    ["has ended", true, ["a/b"]],
    ["has reached no folder", false, ["", "a", "a/b", "d"]],
  ])("when a survey that %s is finished, the suspects are those that it cannot vouch for", (_, hasTime, expected) => {
    using repo = project();
    using events = platform.folderEvents.open();
    const folders = new WatchedFolders(repo.root, lstatSync(repo.root).dev, events);
    const surveyAll = () => {
      while (folders.needsSurvey) folders.surveySome();
    };
    folders.answer({ watch: ["", "a", "a/b", "d"] });
    surveyAll();
    repo.sh("echo unseen >> a/b/x");
    const { now: since } = folders.answer({ watch: [], survey: "begin" });
    if (hasTime) surveyAll();
    else expect(folders.answer({ since, watch: [] }).suspects).toEqual([]);
    expect(folders.answer({ since, watch: [], survey: "finish" }).suspects.sort()).toEqual(expected);
  });

  test("a turn whose calls are not announced checks every file at both ends", async () => {
    using repo = await watched();
    for (const _ of [1, 2, 3]) repo.turn("Rest", "sleep 0.05");
    repo.sh(unseen("a/b/x"));
    repo.turn("Edit", unseen("e/f/w"));
    expect(repo.json("diff").changes.map(({ path }) => path)).toEqual(["e/f/w"]);
  });

  test("such a write keeps a fork's worktree from being removed, and the watcher goes with the worktree", async () => {
    using repo = project();
    repo.turn("First", "true");
    const { directory, session } = repo.json("fork", "--worktree");
    const locks = () => [
      ...new Bun.Glob("*/lock").scanSync({ cwd: `${repo.root}/.git/mendcode/watch`, absolute: true }),
    ];
    const watchers = () => locks().flatMap((lock) => platform.processes.holdingLock(realPath(lock)));
    const rest = () => Boolean(repo.json("-C", directory, "run", "--", "sleep", "0.05"));
    await until(() => rest() && watchers().length === 2);
    for (const _ of [1, 2, 3]) rest();
    repo.sh(`ln '${directory}/a/b/x' ../link; echo unseen >> ../link; rm ../link`);
    expect(repo.exec([BINARY, "session", "remove-worktree", session]).stderr).toContain("a/b/x");
    repo.git("worktree", "remove", "--force", directory);
    await until(() => watchers().length === 1);
  });

  test("after any run of changes, a snapshot equals that of a full scan", async () => {
    using repo = await watched();
    const folder = fc.constantFrom("a", "a/b", "a/b/c", "d", "d/b", "e/f", "e/out");
    const file = fc.tuple(folder, fc.constantFrom("x", "y", "n.log", ".gitignore")).map((parts) => parts.join("/"));
    const change = fc.oneof(
      file.map((path) => `mkdir -p $(dirname ${path}); echo y >> ${path}`),
      file.map((path) => `rm ${path}`),
      fc.tuple(file, file).map(([from, to]) => `mv ${from} ${to}`),
      fc.tuple(folder, folder).map(([from, to]) => `mv -T ${from} ${to}`),
      folder.map((path) => `rm -r ${path}`),
    );
    for (const changes of fc.sample(fc.array(change, { minLength: 1, maxLength: 3 }), seeded(30))) {
      repo.exec(["sh", "-c", changes.join("; ")]);
      settle();
      expect([changes, scan(repo, ON).snapshot]).toEqual([changes, coldScan(repo).snapshot]);
      scan(repo, ON);
    }
    expect(suspects(repo)).toBeDefined();
  });

  test("a stopped one is not waited for twice, and after an overflow it vouches for nothing", async () => {
    using repo = await watched();
    const pid = watcherOf(repo);
    process.kill(pid, "SIGSTOP");
    try {
      const queued = Number(readFileSync("/proc/sys/fs/inotify/max_queued_events", "utf8"));
      for (let event = 0; event < queued; event += 2) appendFileSync(`${repo.root}/d/z`, ".");
      repo.sh("echo lost > a/b/c/y; mkdir a/b/new");
      // The scans go to a copy of the cache's mark, which the woken watcher is then asked about.
      cpSync(statCacheFile(open(repo)), `${repo.base}/cache`);
      expectWhole(repo);
      await until(() => repo.json("status").watcher.reason?.includes("stopped"));
      cpSync(`${repo.base}/cache`, statCacheFile(open(repo)));
    } finally {
      process.kill(pid, "SIGCONT");
    }
    await until(() => repo.json("status").watcher.watching);
    expect(suspects(repo)).toBeUndefined();
    await vouchedFor(repo);
    repo.sh("echo found > a/b/new/n");
    expectWhole(repo);
  });

  test("a killed one is replaced, and what changed meanwhile is recorded", async () => {
    using repo = await watched();
    const pid = watcherOf(repo);
    repo.json("turn", "begin", "-m", "Edit");
    process.kill(pid, "SIGKILL");
    repo.sh("echo 9 > a/b/c/y");
    repo.json("turn", "end");
    expect(repo.json("diff").changes).toMatchObject([{ path: "a/b/c/y" }]);
    await until(() => repo.turn("Again", "true") && ![undefined, pid].includes(watcherOf(repo)));
  });

  test.each([
    ["`init --remove`", (repo) => repo.json("init", "--remove")],
    [
      "turning it off",
      (repo) => repo.turn("Off", "echo 'snapshot: { watch: off }' > .mendcode.yaml") && repo.turn("Next", "true"),
    ],
    ["deleting its folder", (repo) => repo.sh("cd ..; rm -rf project")],
    ["renaming its folder", (repo) => repo.sh("cd ..; mv project renamed")],
    ["moving its repository away", (repo) => repo.sh("mv .git ../old.git")],
    ["`init --global --remove`", (repo) => repo.json("init", "--global", "--remove")],
    ["replacing the binary", (repo) => repo.sh("rm ../mendcode")],
  ])("%s ends it", async (name, end) => {
    using repo = project();
    const program = name.includes("binary") ? `${repo.base}/mendcode` : BINARY;
    if (program !== BINARY) cpSync(BINARY, program);
    const pid = watcherOf(await watched(repo, program));
    end(repo);
    await until(() => !isRunning(pid));
    expect(isRunning(pid)).toBe(false);
  });

  // A container may forbid user namespaces whatever is installed, so this is a skip even in a full run.
  const LIMIT = "echo 3 > /proc/sys/user/max_inotify_watches";
  test.skipIf(!succeeds(["unshare", "-Ur", "sh", "-c", LIMIT]))(
    "at the limit of watches it gives them back, says so, and turns are recorded all the same",
    async () => {
      using repo = project();
      repo.ok(["unshare", "-Ur", "sh", "-ec", `${LIMIT}; "$0" run -- true`, BINARY]);
      const hasGivenUp = () => repo.json("status").watcher.reason?.includes("max_user_watches");
      await until(() => watcherOf(repo) !== undefined || hasGivenUp());
      repo.turn("Edit", "echo 9 > a/b/c/y");
      expect(repo.json("diff").changes).toMatchObject([{ path: "a/b/c/y" }]);
      await until(() => watcherOf(repo) === undefined);
      expect(hasGivenUp()).toBe(true);
    },
  );
});
