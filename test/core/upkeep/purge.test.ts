import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, type Sandbox, sandbox } from "../../support/sandbox";
import { expectSound, isStored, SECRET } from "../../support/scenarios/purge";

/** The secret gets into a file, a prompt, a tool call, a label, a safety copy, an undone turn and a fork. */
function leak(repo: Sandbox): { session: string; fork: string } {
  const agent = new HookSession(repo);
  const session = agent.prompt(`Store the phrase ${SECRET}`);
  agent.write({ "conf/phrase.txt": `phrase = ${SECRET}\n`, "app.txt": "two\n" });
  agent.stop(`Stored ${SECRET}.`);
  repo.json("label", `has ${SECRET}`);
  agent.prompt("Read it back");
  agent.shell("cat conf/phrase.txt; echo more >> conf/phrase.txt");
  agent.stop();
  repo.json("undo");
  const fork = repo.json("fork", "1", "--worktree", "../fork").session;
  agent.prompt("Go on");
  agent.write({ "app.txt": "three\n" });
  agent.stop();
  return { session, fork };
}

test.each([
  ["loose", "true"],
  ["in our packs", `${BINARY} gc`],
  ["in git's packs and commit graph", "git gc --quiet; git multi-pack-index write"],
])("text that is %s is in no object afterwards, and the sessions still work", (_, pack) => {
  using repo = sandbox({ "app.txt": "one\n" });
  const { session, fork } = leak(repo);
  repo.sh(pack);
  const before = repo.json("timeline").turns;
  expect(isStored(repo, SECRET)).toBe(true);

  const report = JSON.parse(repo.ok([BINARY, "purge", "--text", "-", "--yes", "--json"], { stdin: `${SECRET}\n` }));

  expect(report.sessions.map(({ id }: { id: string }) => id).sort()).toEqual([session, fork].sort());
  expect(report).toMatchObject({ files: ["conf/phrase.txt"], conversations: 2, copies: 1 });
  expect(report.notes.join()).toContain("still on disk in conf/phrase.txt");
  expect(isStored(repo, SECRET)).toBe(false);
  expectSound(repo);
  const after = repo.json("timeline").turns;
  expect(after.map(({ turnId }: { turnId: string }) => turnId)).toEqual(
    before.map(({ turnId }: { turnId: string }) => turnId),
  );
  expect(after[0]).toMatchObject({ preview: "Store the phrase ‹purged›", label: "has ‹purged›" });
  expect(repo.json("timeline", fork).turns[0].commit).toBe(after[0].commit);
  repo.json("undo");
  expect(repo.read("app.txt")).toBe("two\n");
  expect(repo.read("conf/phrase.txt")).toContain(SECRET);
});

test("a path leaves snapshots, safety copies and the calls that named it, and undo then leaves it alone", () => {
  using repo = sandbox({ "app.txt": "one\n" });
  const agent = new HookSession(repo);
  agent.prompt("Set up");
  agent.shell(`mkdir conf; echo "${SECRET}" > conf/phrase.txt`);
  agent.write({ "app.txt": "two\n" });
  agent.stop();
  agent.prompt("Look");
  agent.shell("cat conf/phrase.txt; echo more >> conf/phrase.txt");
  agent.stop();
  repo.json("undo");

  repo.ok([BINARY, "purge", "phrase.txt", "--yes"], { cwd: `${repo.root}/conf` });

  expect(isStored(repo, SECRET)).toBe(false);
  expectSound(repo);
  expect(repo.json("undo").files).toEqual({
    restored: ["app.txt"],
    removed: [],
    skipped: [{ path: "conf/phrase.txt", reason: "purged" }],
  });
  expect(repo.read("conf/phrase.txt")).toBe(`${SECRET}\n`);
  repo.json("redo", "--all");
  expect(repo.read("app.txt")).toBe("two\n");
});

test("the start of a secret goes too where a preview cut it short", () => {
  using repo = sandbox({ "app.txt": "one\n" });
  repo.turn(`${"word ".repeat(20)}${SECRET}`, { "app.txt": "two\n" });
  repo.json("purge", "--text", SECRET, "--yes");
  expect(isStored(repo, SECRET.slice(0, 12))).toBe(false);
});

test("a snapshot that no turn kept is purged as well", () => {
  using repo = sandbox({ "app.txt": "one\n" });
  repo.write({ "phrase.txt": SECRET });
  repo.json("init", "--agent", "claude");
  repo.write({ "phrase.txt": null });
  expect(repo.json("purge", "phrase.txt", "--yes")).toMatchObject({ sessions: [], looseEnds: 1 });
  expect(isStored(repo, SECRET)).toBe(false);
  repo.turn("Go on", { "app.txt": "two\n" });
  expectSound(repo);
});

test("the user's own commits, index and stash keep their objects, and the report says where content remains", () => {
  using repo = sandbox({ "app.txt": "one\n" });
  repo.turn("Add", { "phrase.txt": SECRET, "staged.txt": "staged\n", "app.txt": "stashed\n" });
  repo.sh("git stash --quiet; git add phrase.txt; git commit --quiet -m Oops; git add staged.txt; git gc --quiet");
  expect(repo.json("purge", "phrase.txt", "staged.txt", "app.txt", "--yes").notes.join()).toContain("your own commits");
  expect([
    repo.git("show", "HEAD:phrase.txt"),
    repo.git("show", ":staged.txt"),
    repo.git("show", "stash:app.txt"),
  ]).toEqual([SECRET, "staged", "stashed"]);
  expectSound(repo);
});

test("nothing changes on a preview, without --yes, or for text that cannot be purged", () => {
  using repo = sandbox({ "app.txt": "one\n" });
  leak(repo);
  const refs = repo.git("for-each-ref");
  const preview = repo.run("purge", "--text", SECRET, "--dry-run");
  expect(preview.stdout).toContain("conf/phrase.txt");
  expect(preview.stdout).not.toContain(SECRET);
  expect(repo.refusal("purge", "--text", SECRET).hint).toContain("--yes");
  expect(repo.refusal("purge", "--text", "abc", "--yes").code).toBe("invalid_input");
  expect(repo.refusal("purge", "--text", "turnId", "--yes").message).toContain("mendcode's own records");
  expect(repo.refusal("purge", "--text", "never recorded").code).toBe("not_found");
  expect(repo.refusal("purge", "../outside").code).toBe("invalid_input");
  expect(repo.exec(["sh", "-c", `yes | ${BINARY} purge --text - --yes`]).stderr).toContain("is over 64 KiB");
  expect(repo.git("for-each-ref")).toBe(refs);
  expect(isStored(repo, SECRET)).toBe(true);
});

test("a handoff's draft is purged too", () => {
  using repo = sandbox({ "app.txt": "one\n" });
  repo.turn("Start", { "app.txt": "two\n" });
  repo.json("handoff", `${"Go on. ".repeat(30)}Use ${SECRET}`);
  repo.json("purge", "--text", SECRET, "--yes");
  expect(isStored(repo, SECRET)).toBe(false);
  expect(repo.json("resume", "--agent", "claude").draft).toEndWith("Use ‹purged›");
});

test("a turn that named a purged path keeps none of the agent's rows, and is resumed as a digest", () => {
  using repo = sandbox({ "app.txt": "one\n" });
  const agent = new HookSession(repo);
  const session = agent.prompt("Look");
  agent.shell(`echo "${SECRET}" > phrase.txt`);
  agent.stop();
  repo.json("purge", "phrase.txt", "--yes");
  repo.write({ [agent.log]: null });
  expect(repo.git("ls-tree", "--name-only", `mendcode/sessions/${session}`)).toBe("meta\nturn.json\nworktree");
  expect(repo.json("resume").handover.turns).toBe(1);
});
