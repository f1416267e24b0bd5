import { expect, test } from "bun:test";
import { worktreePathOf } from "../../../core/store/file-names";
import { noise } from "../../support/samples/noise";
import { BINARY, sandbox } from "../../support/sandbox";
import { bytesIn, untilPacked } from "../../support/scenarios/database";

const MB = 1_100_000;

test.each([
  ["worktree/src/a.ts", "src/a.ts"],
  ["steps/3/worktree/a.ts", "a.ts"],
  ["worktree/worktree/a.ts", "worktree/a.ts"],
  ["worktree/before/a.ts", "before/a.ts"],
  ["before/worktree/a.ts", "worktree/a.ts"],
  ["turn.json", undefined],
])("in a commit, %s is the user's file %p", (path, expected) => {
  expect(worktreePathOf(path)).toBe(expected);
});

test("status and doctor count history and its largest files, but not what the user has committed", () => {
  using repo = sandbox({ "committed.bin": noise("committed", 3 * MB) });
  const before = bytesIn(repo);
  repo.turn("Add", { "new \x1b[1m.bin": noise("new", MB), "small.txt": "small\n" });
  repo.json("undo");
  const { disk } = repo.json("status");
  expect(disk.basis).toBe("counted_now");
  expect(disk.largestFiles).toMatchObject([{ path: "new \x1b[1m.bin", versions: 1 }, { path: "small.txt" }]);
  expect(disk.localBytes).toBeGreaterThan(MB);
  expect(disk.bytes / (bytesIn(repo) - before)).toBeWithin(0.85, 1.05);
  expect(repo.json("doctor").disk).toMatchObject({ objectBytes: disk.objectBytes, largestFiles: disk.largestFiles });
  const { stdout } = repo.run("status");
  expect(stdout).toMatch(/Disk +about 2\.\d MiB\n(?: .*\n){3}Large file .*\.bin.*: 1\.1 MiB in 1 version\n/);
  expect(stdout).not.toMatch(/small\.txt|\p{Cc}\[/u);
  expect(repo.run("doctor").stdout).toMatch(/disk +small\.txt/);

  const withoutGit = repo.ok([BINARY, "status"], { env: { PATH: "" } });
  expect(withoutGit).toMatch(/Disk +about .* as of /);
  repo.sh("rm .git/mendcode/disk-usage");
  expect(repo.ok([BINARY, "status"], { env: { PATH: "" } })).toMatch(/Disk +at most 5\.\d MiB\n.*yours included/);
});

test("a file that is all new each time is pointed out, and is not packed again and again", () => {
  using repo = sandbox({ "a.txt": "one\n" });
  for (const seed of ["a", "b", "c"]) repo.turn("Archive", { "all.zip": noise(seed, MB) });
  expect(repo.json("gc", "--auto").packed).toBe(0);
  repo.json("gc");
  expect(repo.json("status").disk.wholeCopies).toMatchObject([{ path: "all.zip", copies: 3 }]);
  expect(repo.run("status").stdout).toMatch(/all\.zip: 3\.\d MiB in 3 whole copies.*snapshot\.exclude/);
  repo.json("undo");
  expect(repo.read("all.zip")).toBe(noise("b", MB).toString());

  repo.json("purge", "all.zip", "--yes");
  expect(repo.exec(["grep", "-rl", "all.zip", ".git/mendcode"]).stdout).toBe("");
});

test("on a long history status shows the last count with its time, and starts no git", async () => {
  using repo = sandbox({ "a.txt": "one\n" });
  repo.turn("Generate", Object.fromEntries(Array.from({ length: 5500 }, (_, n) => [`many/${n % 50}/${n}`, `${n}\n`])));
  await untilPacked(repo);
  repo.sh("rm -f .git/mendcode/disk-usage");
  expect(repo.json("status").disk).toMatchObject({ basis: "upper_bound", countedAt: null, largestFiles: [] });

  const counted = repo.json("doctor").disk;
  repo.sh(`mkdir ../bin; printf '#!/bin/sh\n: >"$0.ran"\n' >../bin/git; chmod +x ../bin/git`);
  const { disk } = JSON.parse(repo.ok([BINARY, "status", "--json"], { env: { PATH: `${repo.base}/bin` } }));
  expect(disk).toMatchObject({
    basis: "counted_earlier",
    countedAt: counted.countedAt,
    objectBytes: counted.objectBytes,
  });
  expect(repo.exists("../bin/git.ran")).toBe(false);
});
