import { expect, test } from "bun:test";
import { Fixture } from "../../compatibility/fixture";
import { HookSession } from "../../support/agents/hooks";
import { type Sandbox, sandbox } from "../../support/sandbox";
import { allObjects } from "../../support/scenarios/recording";
import { sessionsOf } from "../../support/scenarios/team";
import { lacks } from "../../support/system/tools";

const SECRET = "hunter2hunter";
const PRUNE = "git reflog expire --expire=now --all; git gc -q --prune=now";
const FILTER_REPO = `echo '${SECRET}==>GONE' >../rules; git filter-repo --quiet --force --replace-text ../rules`;
/** The same length, since the stream gives each file's size. */
const FAST_EXPORT = `git fast-export --all | sed 's/${SECRET}/GONEGONEGONE1/g' | git fast-import --force --quiet; ${PRUNE}`;
const FILTER_BRANCH =
  "FILTER_BRANCH_SQUELCH_WARNING=1 git filter-branch -f --env-filter 'GIT_AUTHOR_NAME=Renamed' -- --all >/dev/null; " +
  `git for-each-ref --format='delete %(refname)' refs/original | git update-ref --stdin; ${PRUNE}`;

/** Turns with steps, hand edits between them, an undo and a redo, and a fork. */
function record(repo: Sandbox): void {
  const agent = new HookSession(repo);
  for (const turn of [1, 2]) {
    agent.prompt(`Turn ${turn} with ${SECRET}`);
    agent.write({ "n.txt": `${turn}a\n` });
    repo.write({ "hand.txt": `during ${turn}\n` });
    agent.write({ "n.txt": `${turn}b\n` });
    agent.stop();
    repo.write({ "between.txt": `after ${turn}\n` });
  }
  repo.json("undo");
  repo.json("redo");
  repo.json("fork");
  repo.sh("git add -A; git commit -qm Work");
}

function expectMended(script: string): void {
  using repo = sandbox({ "config.txt": `password ${SECRET}\n`, "n.txt": "0\n" });
  record(repo);
  repo.sh(script);
  // Reading a session repairs its ref, which must not be set to a commit that is gone.
  repo.run("timeline");
  expect(repo.fsck()).toBe("");
  const { exitCode, stdout } = repo.run("doctor");
  expect([exitCode, stdout.match(/were rewritten.*doctor --fix/g)?.length]).toEqual([1, 2]);

  expect(repo.json("doctor", "--fix")).toMatchObject({ ok: true, fixed: { length: 2 } });
  repo.sh(PRUNE);
  for (const id of sessionsOf(repo)) repo.json("replay", id, "--strict");
  repo.json("undo", "2", "--part", "2");
  expect(repo.read("n.txt")).toBe("2a\n");
  repo.json("undo");
  repo.json("undo");
  expect([repo.read("n.txt"), repo.read("hand.txt")]).toEqual(["0\n", "during 2\n"]);
  expect([repo.fsck(), repo.json("doctor").problems]).toEqual(["", []]);
}

test.skipIf(lacks("git-filter-repo"))("doctor reports and mends what filter-repo has rewritten", () =>
  expectMended(FILTER_REPO),
);

test.each([
  ["fast-export and fast-import", FAST_EXPORT],
  ["filter-branch", FILTER_BRANCH],
])("and what %s have", (_, script) => expectMended(script));

test.each(["history", "shared", "running-hooks"])("and format 1's %s", (name) => {
  using repo = new Fixture(name, { alive: true });
  const turns = () =>
    sessionsOf(repo).map((id) => JSON.stringify(repo.json("export", id).turns).replace(/\b[0-9a-f]{40,64}\b/g, ""));
  repo.json("gc");
  const before = turns();
  repo.sh(
    `git fast-export --all | sed 's/^author mendcode/author renamed/' | git fast-import --force --quiet; ${PRUNE}`,
  );
  expect(repo.run("doctor").stdout).toContain("were rewritten");
  expect(repo.json("doctor", "--fix").problems).toEqual([]);
  repo.sh(PRUNE);
  expect(turns()).toEqual(before);
});

test.skipIf(lacks("git-filter-repo"))("the documented steps leave the text nowhere, and the sessions whole", () => {
  using repo = sandbox({ "config.txt": `password ${SECRET}\n` });
  record(repo);
  repo.json("purge", "--text", SECRET, "--yes");
  repo.sh(FILTER_REPO);
  expect(repo.json("doctor", "--fix").ok).toBe(true);
  expect(allObjects(repo)).not.toContain(SECRET);
  expect(repo.json("show", "2").changes).not.toBeEmpty();
});

test.skipIf(lacks("git-filter-repo"))("a filter that is kept to the user's branch leaves the sessions alone", () => {
  using repo = sandbox({ "src/a.txt": "a\n" });
  record(repo);
  repo.git("filter-repo", "--quiet", "--force", "--path", "src", "--refs", "main");
  expect(repo.json("doctor").problems).toEqual([]);
});

test("a rewrite that dropped commits is reported with a way out", () => {
  using repo = sandbox({ "n.txt": "0\n" });
  const { session } = repo.turn("One", { "n.txt": "1\n" });
  repo.sh(
    `git fast-export --all | sed '/^merge /d; s/^author mendcode/author renamed/' | git fast-import --force --quiet; ${PRUNE}`,
  );
  const { problems } = JSON.parse(repo.run("doctor", "--fix", "--json").stdout);
  expect(problems).toMatchObject([{ fixable: false, hint: expect.stringContaining(`session delete ${session}`) }]);
  repo.json("session", "delete", session, "--yes");
  expect([repo.fsck(), repo.json("doctor").problems]).toEqual(["", []]);
});
