import { describe, expect, test } from "bun:test";
import { Sandbox, sandbox } from "../support/sandbox";
import { mountDisk } from "./disks";

const disk = mountDisk("exFAT");

describe.skipIf(!disk)("on exFAT", () => {
  test("a file is followed through a rename, which leaves its folder's times alone", async () => {
    using repo = sandbox({ "d/a": "work\n", "e/other": "other\n" }, disk);
    // Until then, times in whole seconds are too new to be trusted anyway.
    await Bun.sleep(2200);
    repo.turn("Settle", "true");
    repo.turn("Move", "mv d/a d/b; mv e/other d/c");
    repo.turn("Edit", "echo more >> d/b");
    repo.turn("Delete", "rm d/b d/c");
    repo.json("undo");
    expect([repo.read("d/b"), repo.read("d/c")]).toEqual(["work\nmore\n", "other\n"]);
  });

  /** A clone on this disk of a project with a link and a script, with a session that has made one more of each. */
  function fetchedFromLinux() {
    using linux = sandbox({ a: "one\n" });
    linux.sh("ln -s a tracked; echo one > run.sh; chmod +x run.sh; git add .; git commit -qm More");
    const { session } = linux.turn("Add", "ln -s a made; echo two > run.sh; echo new > new.sh; chmod +x new.sh");
    const repo = new Sandbox(disk);
    repo.git("clone", "--quiet", "--no-hardlinks", linux.root, ".");
    repo.json("fetch", "origin");
    return { repo, session };
  }

  test("a session with links and run bits is forked, each link as a plain file, and can be undone there", () => {
    const { repo, session } = fetchedFromLinux();
    using _ = repo;
    const { directory } = repo.json("fork", "-s", session, "--worktree");
    expect(["tracked", "made", "run.sh"].map((name) => repo.read(`${directory}/${name}`))).toEqual(["a", "a", "two\n"]);
    expect(repo.json("-C", directory, "undo").complete).toBe(true);
    expect(repo.git("-C", directory, "status", "--short")).toBe("");
  });

  test("snapshots take run bits and links from git's index, and follow it", () => {
    const { repo } = fetchedFromLinux();
    using _ = repo;
    const modesAfter = (script) => {
      const { session } = repo.turn("Work", script, ...(repo.exists("new") ? [] : ["--new"]));
      return repo
        .git("ls-tree", "--format=%(objectmode) %(path)", `refs/mendcode/sessions/${session}:worktree`)
        .split("\n");
    };
    expect(modesAfter("echo three > run.sh; echo > new")).toEqual([
      "100644 a",
      "100644 new",
      "100755 run.sh",
      "120000 tracked",
    ]);
    repo.json("commit", "-m", "Work");
    expect(repo.git("ls-tree", "--format=%(objectmode)", "HEAD", "run.sh", "tracked")).toBe("100755\n120000");
    expect(modesAfter("git update-index --chmod=+x a")).toContain("100755 a");
  });

  test("a repository that is copied from here to another disk keeps its modes and links there", () => {
    using stick = sandbox({ a: "one\n" }, disk);
    stick.turn("Edit", "echo two > a");
    using repo = new Sandbox();
    repo.sh(`cp -R ${stick.root}/. .; git config core.symlinks true; echo x > key; chmod 600 key; ln -s a link`);
    const before = repo.state();
    repo.turn("Delete", "rm key link");
    repo.json("undo");
    expect(repo.state()).toEqual(before);
  });

  test("`doctor` does not ask for permissions that the disk cannot keep", () => {
    using repo = sandbox({ ".gitignore": ".env\n" }, disk);
    repo.write({ ".env": "KEY=value\n" });
    repo.turn("Edit", "echo two > a");
    expect(repo.json("doctor").problems).toEqual([]);
  });

  test("an undo that the driver's stale names stop leaves the file in place", () => {
    using repo = sandbox({ "README.md": "one\n" }, disk);
    repo.turn("Respell", "git mv README.md Readme.md; echo two >> Readme.md");
    const { exitCode, stderr } = repo.run("undo");
    expect(stderr).not.toContain("could not be rolled back");
    expect(repo.sh("ls; cat *.md")).toBe(exitCode === 0 ? "README.md\none\n" : "Readme.md\none\ntwo\n");
  });

  test("changes of one size within one second are told apart", () => {
    using repo = sandbox({ a: "0\n" }, disk);
    for (const number of [1, 2, 3]) repo.turn("Count", `echo ${number} > a`);
    expect([2, 1, 0].map(() => repo.json("undo") && repo.read("a"))).toEqual(["2\n", "1\n", "0\n"]);
  });
});
