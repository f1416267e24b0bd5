import { describe, expect, test } from "bun:test";
import { Sandbox, sandbox } from "../support/sandbox";
import { allObjects } from "../support/scenarios/recording";
import { mountDisk } from "./disks";

const disk = mountDisk("folding");
const [COMPOSED, DECOMPOSED] = ["caf\u00e9", "cafe\u0301"];

/** `mv` refuses two names of one file. */
const rename = (from, to) => `perl -e 'rename "${from}", "${to}" or die $!'`;
const project = (files) => sandbox(files, disk);

function expectRoundTrip(repo, command) {
  const before = repo.state();
  repo.turn("Change", command);
  const after = repo.state();
  expect(after).not.toEqual(before);
  const stateAfter = (verb) => [repo.json(verb).complete, repo.state()];
  expect(["undo", "redo", "undo"].map(stateAfter)).toEqual([before, after, before].map((state) => [true, state]));
}

function forkWithTurn(repo, command) {
  repo.turn("Start", "echo x > x");
  const { directory, session } = repo.json("fork", "--worktree");
  repo.json("-C", directory, "run", "--", "sh", "-ec", command);
  return session;
}

describe.skipIf(!disk)("on a disk that folds names", () => {
  describe.each(["true", "false"])("with core.ignoreCase %s, undo and redo are exact", (setting) => {
    test.each([
      ["a file's case", { Foo: "a" }, rename("Foo", "foo")],
      ["its case and content", { foo: "a" }, `${rename("foo", "Foo")}; echo b >> Foo`],
      ["its Unicode form", { [COMPOSED]: "a" }, rename(COMPOSED, DECOMPOSED)],
      ["a letter that is not ASCII", { "\u00c4": "a" }, rename("\u00c4", "\u00e4")],
      ["a folder's case", { "Src/a": "a", "Src/In/b": "b" }, rename("Src", "src")],
      [
        "two folders' case",
        { "Src/In/b": "b" },
        `${rename("Src/In", "Src/in")}; ${rename("Src", "src")}; echo n > src/n`,
      ],
      ["a file for its twin", { Foo: "a" }, "rm Foo; echo b > foo"],
      ["a file for a folder", { Foo: "a" }, "rm Foo; mkdir foo; echo b > foo/b"],
      ["a write through another spelling", { Foo: "a" }, "echo b > foo"],
    ])("for %s", (_, files, command) => {
      using repo = project(files);
      repo.git("config", "core.ignoreCase", setting);
      expectRoundTrip(repo, command);
    });
  });

  test.each([
    ["file", `${rename("README", "Readme")}; echo b >> Readme`],
    ["folder", `${rename("Src", "src")}; echo b >> src/a`],
  ])("a respelt %s is not taken for a credential file that has gone", (_, command) => {
    using repo = project({ ".gitignore": ".env\n", README: "a", "Src/a": "a" });
    repo.write({ ".env": "KEY=value\n" });
    const before = repo.state();
    repo.turn("Change", `${command}; rm .env`);
    expect([repo.json("undo").complete, repo.state()]).toEqual([true, before]);
  });

  test("a folder is respelt with the ignored files in it", () => {
    using repo = project({ ".gitignore": "node_modules\n", "Src/a": "a", "Src/In/b": "b" });
    repo.write({ "Src/node_modules/x": "x", "Src/In/node_modules/y": "y" });
    const before = repo.state();
    repo.turn("Respell", rename("Src", "src"));
    repo.json("undo");
    expect(repo.state()).toEqual(before);
  });

  test("and with a file that you have added since", () => {
    using repo = project({ "Src/a": "a" });
    repo.turn("Respell", rename("Src", "src"));
    repo.write({ "src/mine": "mine" });
    repo.json("undo");
    expect(repo.sh("find Src* -type f | sort")).toBe("Src/a\nSrc/mine\n");
  });

  test.each([
    ["b", [true, "b"]],
    ["mine", [false, "mine"]],
  ])(
    "a file of yours with the content %j, in the way of one that comes back into a respelt folder, stays",
    (mine, expected) => {
      using repo = project({ "Src/a": "a", "Src/b": "b" });
      repo.turn("Respell", `rm Src/b; ${rename("Src", "src")}`);
      repo.write({ "src/b": mine });
      const { exitCode, stderr } = repo.run("undo");
      expect([exitCode === 0, repo.read("src/b")]).toEqual(expected);
      expect(stderr).not.toContain("Run the command again");
    },
  );

  test("an ignored file that was respelt into view is not removed", () => {
    using repo = project({ ".gitignore": "notes.txt\n" });
    repo.write({ "notes.txt": "precious\n" });
    repo.turn("Respell", `${rename("notes.txt", "NOTES.txt")}; : > .gitignore; echo more >> NOTES.txt`);
    repo.run("undo");
    expect(repo.read("notes.txt")).toStartWith("precious\n");
  });

  test("a folder that is no repository is no different", () => {
    using site = new Sandbox(disk);
    site.write({ "Src/a": "a" });
    expectRoundTrip(site, rename("Src", "src"));
  });

  test.each([
    ["made the deleted file again, in another case", "rm Foo", "echo mine > foo"],
    ["edited the respelt file", rename("Foo", "foo"), "echo mine > foo"],
  ])("if you have %s, undo names it and --force goes ahead", (_, command, mine) => {
    using repo = project({ Foo: "a\n" });
    repo.turn("Change", command);
    repo.sh(mine);
    expect([repo.refusal("undo").message, repo.read("foo")]).toEqual([expect.stringMatching(/^foo is no/), "mine\n"]);
    repo.json("undo", "--force");
    expect(repo.read("Foo")).toBe("a\n");
  });

  test("undo follows a file and a folder that you have respelt", () => {
    using repo = project({ "src/a": "a\n" });
    repo.turn("Change", "echo b > src/a; echo n > new");
    repo.sh(`${rename("src", "Src")}; ${rename("new", "New")}`);
    expect([repo.json("undo").complete, repo.sh("ls; cat Src/a")]).toEqual([true, "Src\na\n"]);
  });

  test("a merge joins two spellings of a folder, and names a file that has two", () => {
    using repo = project({ a: "a" });
    const folders = forkWithTurn(repo, "mkdir utils; echo theirs > utils/b");
    const { session } = repo.json("status");
    const files = forkWithTurn(repo, "echo theirs > readme.md");
    repo.turn("Ours", "mkdir Utils; echo ours > Utils/a; echo ours > README.md", "-s", session);
    repo.json("merge", folders);
    expect(repo.sh("ls -d U*/*")).toBe("Utils/a\nUtils/b\n");
    expect([repo.refusal("merge", files).message, repo.read("README.md")]).toEqual([
      expect.stringContaining("README.md"),
      "ours\n",
    ]);
  });

  test("a session from another disk that has both spellings is refused by their names, and leaves nothing", () => {
    using linux = sandbox({ a: "a" });
    const { session } = linux.turn("Both", "echo 1 > Makefile; echo 2 > makefile");
    const target = `${disk}/both`;
    expect(linux.refusal("fork", "-s", session, "--worktree", target).message).toContain(
      "makefile and Makefile cannot",
    );
    expect(linux.exists(target)).toBe(false);
  });

  test("`snapshot.exclude` folds case too", () => {
    using repo = project({ ".mendcode.yaml": "snapshot: { exclude: [private/] }\n" });
    repo.turn("Write", "mkdir Private; echo hid''den > Private/x");
    expect(allObjects(repo)).not.toContain("hidden\n");
  });

  test("with core.precomposeUnicode, git's rules and index hold for decomposed names", () => {
    using repo = project({ [`${COMPOSED}.log`]: "a" });
    repo.git("config", "core.precomposeUnicode", "true");
    repo.write({ ".gitignore": `*.log\n${COMPOSED}/\n`, [`${DECOMPOSED}/x`]: "hidden\n" });
    repo.write({ [`${DECOMPOSED}-2/.gitignore`]: "/y\n", [`${DECOMPOSED}-2/y`]: "hidden\n" });
    repo.sh(rename(`${COMPOSED}.log`, `${DECOMPOSED}.log`));
    expectRoundTrip(repo, `echo b > ${DECOMPOSED}.log`);
    expect(allObjects(repo)).not.toContain("hidden\n");
  });
});
