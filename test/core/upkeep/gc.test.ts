import { expect, test } from "bun:test";
import { generateHistory } from "../../bench/history";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, type Sandbox, sandbox } from "../../support/sandbox";
import { until } from "../../support/scenarios/recording";

function counts(repo: Sandbox): { loose: number; packs: number } {
  const text = repo.git("count-objects", "-v");
  return { loose: Number(/^count: (\d+)/m.exec(text)?.[1]), packs: Number(/^packs: (\d+)/m.exec(text)?.[1]) };
}

function sessionIds(repo: Sandbox): string[] {
  return repo
    .json("sessions")
    .sessions.map(({ id }: { id: string }) => id)
    .sort();
}

test.each([
  ["with git", process.env.PATH],
  ["with no git on PATH", ""],
])("gc packs every loose object %s, and undo and redo still work", (_, PATH) => {
  using repo = sandbox({ "a.txt": "one\n" });
  repo.turn("Two", { "a.txt": "two\n" });
  repo.turn("Three", { "a.txt": "three\n" });
  repo.json("undo");
  repo.ok([BINARY, "gc"], { env: { PATH } });
  expect(counts(repo)).toEqual({ loose: 0, packs: 1 });
  expect(repo.fsck()).toBe("");
  repo.json("undo");
  expect(repo.read("a.txt")).toBe("one\n");
  repo.json("redo", "--all");
  expect(repo.read("a.txt")).toBe("three\n");
});

test("repeated gc leaves one pack, and keeps what the user has committed out of it", () => {
  using repo = sandbox({ "a.txt": "one\n" });
  repo.turn("Two", { "a.txt": "two\n" });
  repo.json("gc");
  repo.json("gc");
  repo.sh("git commit --quiet -am Two; git multi-pack-index write");
  repo.json("gc", "--older-than", "0s", "--yes");
  expect(counts(repo)).toEqual({ loose: 0, packs: 1 });
  expect(repo.git("show", "HEAD:a.txt")).toBe("two");
  expect(repo.fsck()).toBe("");
});

test("once loose objects pile up, they are packed in the background, also during a turn", async () => {
  using repo = sandbox({ "a.txt": "one\n" });
  const agent = new HookSession(repo);
  agent.prompt("Generate");
  repo.write(Object.fromEntries(Array.from({ length: 6000 }, (_, n) => [`many/${n % 50}/${n}`, `${n}\n`])));
  agent.shell("true");
  await until(() => repo.sh("ls .git/objects/pack").includes(".idx"));
  // This waits for the background run's lock, and then finds nothing left to do.
  expect(repo.json("gc", "--auto").packed).toBe(0);
  expect(counts(repo).loose).toBeLessThan(100);
});

test("--older-than previews, needs --yes, and spares what is pinned, at work or recent", () => {
  using repo = sandbox({ "a.txt": "one\n" });
  const old = repo.turn("Old", { "only-old.txt": "only in the old session\n" }).session;
  repo.json("undo");
  const pinned = repo.turn("Pinned", { "a.txt": "two\n" }, "--new").session;
  repo.json("session", "pin");
  const working = repo.json("turn", "begin", "-m", "At work", "--new").session;

  expect(repo.json("gc", "--older-than", "30d", "--yes").sessions).toEqual([]);
  expect(repo.json("gc", "--older-than", "0s", "--dry-run")).toMatchObject({
    sessions: [{ id: old, title: "Old" }],
    copies: 1,
  });
  expect(repo.refusal("gc", "--older-than", "0s").hint).toContain("--yes");
  expect(repo.run("gc", "--older-than", "3m").exitCode).toBe(2);
  expect(repo.run("gc", "--older-than", "0s", "--yes", "--session", old).exitCode).toBe(2);
  expect(repo.run("gc", "--dry-run").exitCode).toBe(2);
  expect(sessionIds(repo)).toEqual([old, pinned, working].sort());

  repo.json("gc", "--older-than", "0s", "--yes");
  expect(sessionIds(repo)).toEqual([pinned, working].sort());
  expect(repo.git("cat-file", "--batch-all-objects", "--batch")).not.toContain("only in the old session");
  expect(repo.git("for-each-ref")).not.toContain(old);
  expect(repo.sh(`cd .git/mendcode-local/state; ls */${old}`)).toBe(`deleted/${old}\n`);
  repo.json("turn", "end");
  expect(repo.json("doctor").ok).toBe(true);
  expect(repo.fsck()).toBe("");
});

test("a fork outlives its parent with all its history, per-call snapshots included", () => {
  using repo = sandbox({ "a.txt": "one\n" });
  const agent = new HookSession(repo);
  agent.prompt("Two steps");
  agent.write({ "a.txt": "two\n" });
  agent.write({ "a.txt": "three\n" });
  agent.stop();
  const fork = repo.json("fork").session;
  repo.json("session", "pin");
  repo.json("gc", "--older-than", "0s", "--yes");
  repo.git("gc", "--quiet", "--prune=now");
  expect(sessionIds(repo)).toEqual([fork]);
  repo.json("undo", "1", "--part", "2");
  expect(repo.read("a.txt")).toBe("two\n");
});

test("gc packs our refs once there are many, and the sessions go on", async () => {
  using repo = sandbox({ "a.txt": "one\n" });
  await generateHistory(repo, { sessions: 100, turns: 1 });
  repo.json("gc");
  expect(repo.sh("find .git/refs -type f")).toBe(".git/refs/heads/main\n");
  expect(repo.turn("More", { "a.txt": "two\n" }).turn).toBe(2);
  expect(repo.json("sessions").sessions).toHaveLength(100);
});
