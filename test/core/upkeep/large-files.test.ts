import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { noise } from "../../support/samples/noise";
import { BINARY, Sandbox, sandbox } from "../../support/sandbox";
import { bytesIn, ChangingDatabase, untilPacked } from "../../support/scenarios/database";

const SIZE = 600_000;

/** A file of random bytes with a line put in its middle. */
function version(file: string, number: number): Buffer {
  const bytes = noise(file, SIZE);
  return Buffer.concat([bytes.subarray(0, SIZE / 2), Buffer.from(`version ${number}\n`), bytes.subarray(SIZE / 2)]);
}

function longestChain(repo: Sandbox): number {
  const report = repo.sh("git verify-pack --stat-only .git/objects/pack/*.idx");
  return Math.max(...(report.match(/(?<=chain length = )\d+/g) ?? []).map(Number));
}

test("a database that changes at every call is packed during the turn, and every call can be undone", async () => {
  using repo = sandbox({ "a.txt": "one\n" });
  const database = new ChangingDatabase(repo, 4);
  const agent = new HookSession(repo);
  agent.prompt("Run the tests");
  const hashes = Array.from({ length: 24 }, () => {
    const before = database.hash();
    database.changeIn(agent);
    return before;
  });
  await untilPacked(repo);
  // Whole copies would take 11 times the file.
  expect(bytesIn(repo)).toBeLessThan(4 * database.size);
  agent.stop();
  repo.json("gc", "--auto");
  expect(longestChain(repo)).toBe(16);
  expect(repo.fsck()).toBe("");
  repo.json("undo", "1", "--part", "17");
  expect(database.hash()).toBe(hashes[16] ?? 0);
  await untilPacked(repo);

  repo.git("gc", "--quiet", "--prune=now");
  expect(bytesIn(repo, ".git/objects")).toBeLessThan(database.size);
  expect(repo.fsck()).toBe("");
  repo.json("undo");
  expect(database.hash()).toBe(hashes[0] ?? 0);
  await untilPacked(repo);
});

test.each([
  ["a repository", "git init -q", process.env.PATH],
  ["a SHA-256 repository, with no git on PATH", "git init -q --object-format=sha256", ""],
  ["a plain folder, with no git on PATH", "true", ""],
])("files of one name in two folders each build on their own last version, in %s", (_, setUp, PATH) => {
  using repo = new Sandbox();
  repo.sh(setUp);
  const run = (...args: string[]) => JSON.parse(repo.ok([BINARY, "--json", ...args], { env: { PATH } }));
  for (const number of [1, 2, 3, 4]) {
    run("turn", "begin", "-m", `Turn ${number}`);
    repo.write({ "a/data": version("a", number), "b/data": version("b", number) });
    run("turn", "end");
    run("gc", ...(number === 3 ? [] : ["--auto"]));
  }
  const { gitDir } = run("status");
  expect(bytesIn(repo, `${gitDir}/objects`)).toBeLessThan(3 * SIZE);
  run("gc");
  run("gc");
  expect(repo.sh(`ls ${gitDir}/objects/pack/*.pack`).trim().split("\n")).toHaveLength(2);
  repo.git("--git-dir", gitDir, "fsck", "--strict");
  for (const number of [3, 2, 1]) {
    run("undo");
    expect(repo.read("b/data")).toBe(version("b", number).toString());
  }
});

test("a damaged pack is not built upon", () => {
  using repo = sandbox({ "a.txt": "one\n" });
  for (const number of [1, 2]) repo.turn(`Turn ${number}`, { data: version("a", number) });
  repo.json("gc", "--auto");
  repo.sh("p=$(ls .git/objects/pack/*.pack); chmod u+w $p; printf damage | dd of=$p bs=1 seek=5000 conv=notrunc");
  for (const number of [3, 4]) repo.turn(`Turn ${number}`, { data: version("a", number) });
  repo.json("gc", "--auto");
  repo.json("undo");
  expect(repo.read("data")).toBe(version("a", 3).toString());
});

test("deleting the session that holds the whole copy leaves the later versions readable", () => {
  using repo = sandbox({ "a.txt": "one\n" });
  const first = repo.turn("First", { data: version("a", 1) }).session;
  repo.turn("Second", { data: version("a", 2) });
  repo.turn("Third", { data: version("a", 3) }, "--new");
  repo.json("gc", "--auto");
  const gone = repo.ok(["git", "hash-object", "--stdin"], { stdin: version("a", 1) }).trim();
  repo.json("session", "delete", first, "--yes");
  repo.json("gc");
  expect(repo.exec(["git", "cat-file", "-e", gone]).exitCode).toBe(1);
  expect(repo.fsck()).toBe("");
  repo.json("undo");
  expect(repo.read("data")).toBe(version("a", 2).toString());
});

test("safety copies of a large file are deltas too, also once the oldest have been dropped", () => {
  using repo = sandbox({ "a.txt": "one\n" });
  const undoTwoTurns = (first: number) => {
    repo.turn("Next", { data: version("a", first) }, "--new");
    for (const number of [first + 1, first + 2]) repo.turn("Next", { data: version("a", number) });
    for (const _ of [1, 2]) repo.json("undo");
    repo.json("gc", "--auto");
  };
  undoTwoTurns(1);
  undoTwoTurns(4);
  const copies = ".git/mendcode-local/copies";
  expect(bytesIn(repo, copies)).toBeLessThan(2 * SIZE);

  repo.json("session", "pin");
  expect(repo.json("gc", "--older-than", "0s", "--yes").copies).toBe(2);
  expect(bytesIn(repo, copies)).toBeLessThan(2 * SIZE);
  const stored = repo.git("--git-dir", copies, "cat-file", "--batch-all-objects", "--batch");
  expect(stored.match(/version \d/g)?.sort()).toEqual(["version 4", "version 5", "version 6"]);
  expect(repo.json("doctor").ok).toBe(true);
});
