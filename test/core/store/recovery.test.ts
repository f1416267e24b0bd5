import { describe, expect, test } from "bun:test";
import { chmodSync, lstatSync } from "node:fs";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, sandbox } from "../../support/sandbox";
import { CrashSite, SCENARIOS, UPHEAVAL } from "../../support/system/crash-site";
import { FAULTS, lacksStrace, spawn, strace, writeSteps } from "../../support/system/strace";
import { lacksRoot } from "../../support/system/users";

const COMMIT_POINT = /refs\/mendcode\/journal\//;
const JUST_AFTER_IT = /refs\/mendcode\/sessions\//;
const NEXT_COMMAND = { args: ["timeline"] };

describe.skipIf(lacksStrace)("after a crash", () => {
  test.each([
    ["undo", "rolled back", COMMIT_POINT],
    ["undo", "finished", JUST_AFTER_IT],
    ["fork --worktree", "rolled back", COMMIT_POINT],
  ] as const)("%s is %s even if that is killed at any write too", async (name, _, moment) => {
    using site = new CrashSite(SCENARIOS[name]);
    const before = await site.look();
    await site.run();
    const expected = moment === COMMIT_POINT ? before : await site.look();
    await site.killAt(moment);
    site.ageLocks();
    site.save();

    const steps = await site.steps(NEXT_COMMAND);
    expect(steps.length).toBeGreaterThan(5);
    for (const step of steps) {
      await site.fail("a kill", step, NEXT_COMMAND);
      site.ageLocks();
      expect(await site.look(), `${step.call} of ${step.path}`).toEqual(expected);
    }
  });

  test("an edit that the user makes before the next command is kept, and the rest is rolled back", async () => {
    using site = new CrashSite(SCENARIOS.undo);
    const { files } = await site.look();
    await site.killAt(COMMIT_POINT);
    expect(site.repo.read("edit.txt")).toBe("one\n");
    site.repo.write({ "edit.txt": "mine\n", "gone/mine.txt": "mine\n" });

    const mine = "file 644 mine\n";
    expect((await site.look()).files).toEqual({
      ...files,
      "edit.txt": mine,
      gone: "folder 755",
      "gone/mine.txt": mine,
    });
  });

  test("a file that the user puts in a half-made worktree is kept", async () => {
    using site = new CrashSite(SCENARIOS["fork --worktree"]);
    await site.killAt(COMMIT_POINT);
    site.repo.write({ "../forked/mine.txt": "mine\n" });
    expect((await site.look()).forked).toEqual({ "mine.txt": "file 644 mine\n" });
  });

  test("an empty folder that the user made for the worktree is kept", async () => {
    using site = new CrashSite(SCENARIOS["fork --worktree"]);
    site.repo.sh("mkdir ../forked");
    site.save();
    const before = await site.look();
    await site.killAt(COMMIT_POINT);
    expect(await site.look()).toEqual(before);
    expect(site.repo.exists("../forked/.git")).toBe(false);
  });

  test("git gc before the next command loses nothing, not even an edit that --force was overwriting", async () => {
    using site = new CrashSite((repo) => {
      SCENARIOS.undo(repo);
      repo.write({ "edit.txt": "in no snapshot\n" });
      return { args: ["undo", "--force"] };
    });
    const before = await site.look();
    await site.killAt(COMMIT_POINT);
    expect(site.repo.read("edit.txt")).toBe("one\n");
    site.repo.git("gc", "--quiet", "--prune=now");
    expect(await site.look()).toEqual(before);
    expect(await site.fsck()).toBe("");
  });

  test("the dead process's locks hold nothing up", async () => {
    using site = new CrashSite(SCENARIOS.undo);
    await site.killAt(COMMIT_POINT);
    expect(site.repo.sh("ls .git/refs/mendcode/journal")).toContain(".lock");
    expect(site.repo.json("undo").prompt).toBe("Upheaval");
  });

  test("another session's running turn does not take the finished undo for its own work", async () => {
    let agent: HookSession | undefined;
    using site = new CrashSite((repo) => {
      const { session } = repo.turn("Upheaval", UPHEAVAL);
      agent = new HookSession(repo);
      agent.prompt("Wait");
      agent.startCall("Bash", { command: "sleep 60" });
      return { args: ["undo", "-s", session] };
    });
    await site.killAt(JUST_AFTER_IT);
    site.ageLocks();
    agent?.stop();
    const undone = site.repo.state();
    expect(site.repo.json("undo").prompt).toBe("Wait");
    expect(site.repo.state()).toEqual(undone);
  });

  test("a disk too full to roll back on is reported as that, and the files return once there is room", async () => {
    using site = new CrashSite(SCENARIOS.undo);
    const before = await site.look();
    await site.killAt(COMMIT_POINT);
    const { exitCode, stderr } = await site.run(NEXT_COMMAND, strace(site.repo, ["fsync:error=ENOSPC"]));
    expect(stderr).toMatch(/undo of turn 2 stopped part way, and could not be rolled back.*\n.*Free some disk space/);
    expect(exitCode).toBe(1);
    expect(await site.look()).toEqual(before);
  });

  test.each(["worktree", "read-tree"])("no worktree is left if `git %s` dies with mendcode", async (subcommand) => {
    using site = new CrashSite(SCENARIOS["fork --worktree"]);
    const { repo } = site;
    const before = await site.look();
    const forkWith = async (injections: string[], follow: string[] = []) => {
      const git = Bun.which("git");
      const traced = `${[...strace(repo, injections), ...follow].map((word) => `'${word}'`).join(" ")} ${git} "$@"`;
      const script = `#!/bin/sh
        case " $* " in *" ${subcommand} "*) ${traced} || kill -9 $PPID;; *) exec ${git} "$@";; esac`;
      repo.write({ "../bin/git": script });
      chmodSync(`${repo.base}/bin/git`, 0o755);
      await site.reset();
      return spawn(repo, [BINARY, ...site.operation.args], { env: { PATH: `${repo.base}/bin:${repo.env.PATH}` } });
    };
    expect((await forkWith([])).exitCode).toBe(0);
    const cases = writeSteps(repo).map((step) => [FAULTS["a kill"](step)]);
    expect(cases.length).toBeGreaterThan(2);

    // The last case follows git into the child process that makes the branch.
    for (const [injections = [], follow] of [...cases, [["/^rename:signal=KILL"], ["-f"]]]) {
      expect((await forkWith(injections, follow)).exitCode).not.toBe(0);
      expect(await site.look(), injections.join()).toEqual(before);
      expect((await site.run()).exitCode, injections.join()).toBe(0);
    }
  });

  test("a hook exits 0 in silence though no write at all succeeds", async () => {
    using site = new CrashSite(SCENARIOS["the first prompt"]);
    const before = await site.look();
    const result = await site.run(site.operation, strace(site.repo, ["/^(p?write|mkdir|rename):error=ENOSPC"]));
    expect(result).toEqual({ exitCode: 0, stdout: "", stderr: "" });
    expect(await site.look()).toEqual(before);
  });
});

test("deleting .git/mendcode loses no history, no redo and no safety copy", () => {
  using repo = sandbox({ "a.txt": "one\n" });
  repo.turn("First", { "a.txt": "two\n" });
  repo.turn("Second", { "a.txt": "three\n" });
  repo.write({ "a.txt": "mine\n" });
  repo.json("undo", "--force");
  const history = () => ["timeline", "sessions", "recover", "show"].map((command) => repo.json(command));
  const before = history();

  repo.sh("rm -r .git/mendcode; git gc --quiet --prune=now");
  expect(history()).toEqual(before);
  repo.json("redo");
  expect(repo.read("a.txt")).toBe("mine\n");
});

test.skipIf(lacksRoot())("what root restores in a user's project belongs to that user", () => {
  using repo = sandbox({ "src/deep/a.txt": "one\n" });
  repo.sh("ln -s a.txt src/deep/link");
  repo.turn("Remove", "rm -r src/deep");
  repo.sh("chown 1234:1234 src");
  repo.json("undo");
  const owners = ["deep", "deep/a.txt", "deep/link"].map((path) => lstatSync(`${repo.root}/src/${path}`).uid);
  expect(owners).toEqual([1234, 1234, 1234]);
});
