import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { type Sandbox, sandbox } from "../../support/sandbox";

function recorded(): { repo: Sandbox; session: string } {
  const repo = sandbox({ "a.txt": "one\n" });
  repo.turn("Two", { "a.txt": "two\n" });
  const { session } = repo.turn("Three", { "a.txt": "three\n" });
  return { repo, session };
}

function objectFile(repo: Sandbox, revision: string): string {
  return `.git/objects/${repo.git("rev-parse", revision).replace(/^../, "$&/")}`;
}

function failingChecks(repo: Sandbox, ...flags: string[]): string[] {
  const { exitCode, stdout } = repo.run("doctor", "--json", ...flags);
  const checks = JSON.parse(stdout).problems.map(({ check }: { check: string }) => check);
  expect(exitCode).toBe(checks.length > 0 ? 1 : 0);
  return checks;
}

test("a sound repository passes, with its versions, sizes and memory", () => {
  using repo = recorded().repo;
  const { ok, versions, sizes, memory } = repo.json("doctor");
  expect(ok).toBe(true);
  expect(repo.git("version")).toContain(versions.git);
  expect(sizes).toMatchObject({ sessions: 1, looseObjects: Number.parseInt(repo.git("count-objects"), 10) });
  expect(memory.peakBytes).toBeWithin(5 << 20, 1 << 30);
  expect(repo.run("doctor").stdout).toMatch(/^refs +ok +1 session/m);
});

const REPAIRABLE: [name: string, check: string, damage: (repo: Sandbox, session: string) => string][] = [
  ["a session ref that is empty after a power cut", "refs", (_, id) => `: > .git/refs/mendcode/sessions/${id}`],
  ["a session ref that is gone", "refs", (_, id) => `rm .git/refs/mendcode/sessions/${id}`],
  ["a journal ref that is empty", "refs", (_, id) => `: > .git/refs/mendcode/journal/${id}`],
  ["local state that is empty", "refs", (_, id) => `: > .git/mendcode-local/state/sessions/${id}`],
  ["a stale ref lock", "refs", (_, id) => `touch -t 202001010000 .git/refs/mendcode/journal/${id}.lock`],
  ["a damaged stat cache", "caches", () => "echo garbage > .git/mendcode/stat/main"],
  ["an unfinished object", "objects", () => "touch .git/objects/tmp_obj_mendcode_99"],
  [
    "a damaged object whose file is still on disk",
    "objects",
    (repo, id) =>
      `file=${objectFile(repo, `mendcode/sessions/${id}:worktree/a.txt`)}; rm -f $file; echo garbage > $file`,
  ],
];

test.each(REPAIRABLE)("%s is found, and --fix repairs it", (_, check, damage) => {
  const made = recorded();
  using repo = made.repo;
  const timeline = repo.json("timeline");
  const tip = repo.git("rev-parse", `mendcode/sessions/${made.session}`);
  repo.sh(damage(repo, made.session));

  expect(failingChecks(repo)).toEqual([check]);
  expect(failingChecks(repo, "--fix")).toEqual([]);
  expect(repo.git("rev-parse", `mendcode/sessions/${made.session}`)).toBe(tip);
  expect(repo.fsck()).toBe("");
  expect(repo.json("timeline")).toEqual(timeline);
  repo.json("undo");
  expect(repo.read("a.txt")).toBe("two\n");
});

test("an object that is lost for good stays a problem, and is named", () => {
  const made = recorded();
  using repo = made.repo;
  const revision = `mendcode/sessions/${made.session}~1:worktree/a.txt`;
  const id = repo.git("rev-parse", revision);
  repo.sh(`rm -f ${objectFile(repo, revision)}`);
  expect(failingChecks(repo, "--fix")).toEqual(["objects"]);
  expect(repo.run("doctor").stdout).toContain(id);
});

test("--fix leaves the bytes of a damaged object that it cannot replace", () => {
  const made = recorded();
  using repo = made.repo;
  const file = objectFile(repo, `mendcode/sessions/${made.session}~1:worktree/a.txt`);
  repo.sh(`rm -f ${file}; echo remains > ${file}`);
  expect(failingChecks(repo, "--fix")).toEqual(["objects"]);
  expect(repo.read(file)).toBe("remains\n");
});

function overwriteEdits(repo: Sandbox): void {
  repo.turn("Both", { "a.txt": "four\n", "b.txt": "b\n" });
  repo.write({ "a.txt": "my a\n", "b.txt": "my b\n" });
  repo.json("undo", "--force");
}

test.each([
  [
    "one of its files is lost",
    () => "rm .git/mendcode-local/copies/objects/$(echo my b | git hash-object --stdin | sed 's|..|&/|')",
  ],
  ["the file that names the log is empty", () => ": > .git/mendcode-local/state/restores/log"],
])("a safety copy can still be recovered after --fix when %s", (_, damage) => {
  using repo = recorded().repo;
  overwriteEdits(repo);
  repo.sh(damage());
  expect(failingChecks(repo)).toHaveLength(1);
  expect(failingChecks(repo, "--fix")).toEqual([]);
  repo.json("recover", repo.json("recover").copies[0].id);
  expect(repo.read("a.txt")).toBe("my a\n");
});

test.each([
  ["journal's ref is empty", (_: Sandbox, id: string) => `: > .git/refs/mendcode/journal/${id}`],
  ["journal's commit is lost", (repo: Sandbox, id: string) => `rm -f ${objectFile(repo, `mendcode/journal/${id}`)}`],
  ["state is lost", (repo: Sandbox, id: string) => `rm -f ${objectFile(repo, `mendcode/journal/${id}:head.json`)}`],
  ["last turn is lost", (repo: Sandbox, id: string) => `rm -f ${objectFile(repo, `mendcode/sessions/${id}`)}`],
])("when the current session's %s, new sessions are recorded and older ones work", (_, damage) => {
  using repo = sandbox({ "a.txt": "one\n" });
  const older = repo.turn("Older", { "older.txt": "older\n" }).session;
  repo.sh(damage(repo, repo.turn("Damaged", { "a.txt": "two\n" }, "--new").session));
  const agent = new HookSession(repo);
  agent.prompt("By hook");
  agent.write({ "hook.txt": "hook\n" });
  agent.stop();
  repo.json("undo");
  repo.turn("By hand", { "new.txt": "new\n" }, "--new");
  repo.json("undo");
  repo.json("undo", "--session", older);
  expect(Object.keys(repo.state())).toEqual(["a.txt"]);
  for (const command of ["sessions", "tree", "gc"]) repo.json(command);
  expect(repo.refusal("purge", "a.txt", "--yes")).toMatchObject({
    code: "damaged",
    hint: expect.stringContaining("doctor"),
  });
});

test("a journal whose state was edited by hand no longer agrees with its events", () => {
  const made = recorded();
  using repo = made.repo;
  repo.sh(`ref=refs/mendcode/journal/${made.session}; export GIT_INDEX_FILE=../index; git read-tree $ref
    blob=$(git show $ref:head.json | sed 's/"liveTurns": 2/"liveTurns": 7/' | git hash-object -w --stdin)
    git update-index --cacheinfo 100644,$blob,head.json
    git update-ref $ref $(git log -1 --format=%B $ref | git commit-tree $(git write-tree) -p $ref^1 -p $ref^2)`);
  expect(failingChecks(repo)).toEqual(["journal"]);
});

test("hooks that lead to a missing program are pointed at this one, and a bad config is reported", () => {
  using repo = recorded().repo;
  repo.json("init", "--agent", "claude");
  const settings = repo.read(".claude/settings.local.json");
  repo.write({
    ".claude/settings.local.json": settings.replace(/"[^"]*mendcode hook/g, '"/gone/mendcode hook'),
    ".mendcode.yaml": "snapshots: false\n",
  });
  expect(failingChecks(repo)).toEqual(["config", "hooks"]);
  expect(failingChecks(repo, "--fix")).toEqual(["config"]);
  expect(JSON.parse(repo.read(".claude/settings.local.json"))).toEqual(JSON.parse(settings));
});
