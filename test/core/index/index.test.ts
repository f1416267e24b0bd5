import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { readFileSync, rmSync } from "node:fs";
import { generateHistory, markerOf } from "../../bench/history";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, type Sandbox, sandbox } from "../../support/sandbox";
import { isStored, SECRET } from "../../support/scenarios/purge";
import { found, hits } from "../../support/scenarios/search";
import { startScreen } from "../../support/system/screen";
import { lacks } from "../../support/system/tools";
import { lacksUnprivileged, UNPRIVILEGED } from "../../support/system/users";

const INDEX = ".git/mendcode/index";
const TURNS = `${INDEX}/turns.sqlite`;

function execute(repo: Sandbox, sql: string): void {
  using database = new Database(`${repo.root}/${TURNS}`);
  database.run(sql);
}

function removeObject(repo: Sandbox, name: string): () => void {
  const id = repo.git("rev-parse", name);
  const path = `.git/objects/${id.slice(0, 2)}/${id.slice(2)}`;
  const content = readFileSync(`${repo.root}/${path}`);
  repo.write({ [path]: null });
  return () => repo.write({ [path]: content });
}

test.each<[string, (repo: Sandbox) => void]>([
  ["missing", (repo) => repo.write({ [INDEX]: null })],
  ["not a database", (repo) => repo.write({ [TURNS]: "rubbish ".repeat(999) })],
  ["cut short", (repo) => repo.write({ [TURNS]: readFileSync(`${repo.root}/${TURNS}`).subarray(0, 40_000) })],
  ["short of a table", (repo) => execute(repo, "DROP TABLE turns")],
  ["of another version", (repo) => execute(repo, "DELETE FROM turns; PRAGMA user_version = 999")],
])("an index that is %s is built again", (_, spoil) => {
  using repo = sandbox();
  repo.turn("Find the needle", "true");
  found(repo, "needle");
  spoil(repo);
  expect(found(repo, "needle")).toEqual([1]);
  expect(repo.json("doctor").problems).toEqual([]);
});

test("doctor finds a damaged index, and removes it", () => {
  using repo = sandbox();
  repo.turn("Find the needle", "true");
  found(repo, "needle");
  repo.write({ [TURNS]: "rubbish ".repeat(999) });
  expect(JSON.parse(repo.run("doctor", "--json").stdout).problems).toMatchObject([{ check: "caches", fixable: true }]);
  expect(repo.json("doctor", "--fix").ok).toBe(true);
});

test("hooks leave the index alone, and a reply that arrives late is found", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = new HookSession(repo);
  // `prompt` would run `status`, which reads the index.
  agent.send("UserPromptSubmit", { prompt: "Begin" });
  agent.row("user", "Begin");
  agent.stop("First answer");
  expect(repo.exists(INDEX)).toBe(false);
  expect(found(repo, "answer")).toEqual([1]);
  agent.stop("An afterthought");
  expect(found(repo, "afterthought")).toEqual([1]);
  expect(found(repo, "answer")).toEqual([1]);
});

test("catching up reads no conversation twice, for new turns, labels or forks", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const { session } = repo.turn("The old needle", "true");
  found(repo, "needle");
  repo.turn("The new needle", "true");
  repo.json("label", "first", "--turn", "1");
  const fork = repo.json("fork", "--keep-files");
  removeObject(repo, `mendcode/sessions/${session}~1:turn.json`);
  expect(found(repo, "needle", "-s", fork.session)).toEqual([2, 1]);
  expect(repo.run("search", "needle").stderr).toBe("");
});

test("a damaged turn hides no other, and is found once it is whole again", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const { session } = repo.turn("One needle", "true");
  repo.turn("Two needle", "true");
  const restore = removeObject(repo, `mendcode/sessions/${session}~1:turn.json`);
  expect(found(repo, "needle")).toEqual([2]);
  expect(repo.run("search", "needle").stderr).toContain(`${session} cannot be read in full`);
  restore();
  expect(found(repo, "needle")).toEqual([2, 1]);
});

test("purged text leaves the database files", () => {
  using repo = sandbox();
  repo.turn(`Use ${SECRET} to log in`, "true");
  expect(found(repo, SECRET)).toEqual([1]);
  repo.json("sessions");
  repo.json("purge", "--text", SECRET, "--yes");
  expect(isStored(repo, SECRET)).toBe(false);
  expect([found(repo, SECRET), found(repo, "log in")]).toEqual([[], [1]]);
});

test("a deleted session leaves the database files, down to its trigrams", () => {
  using repo = sandbox();
  const { session } = repo.turn("Forget 龘靐齉", "true");
  repo.turn("Keep this", "true", "--new");
  const isIndexed = () => repo.exec(["grep", "-rqF", "靐齉", INDEX]).exitCode === 0;
  expect(found(repo, "龘靐齉")).toEqual([1]);
  repo.json("sessions");
  expect(isIndexed()).toBe(true);
  repo.json("session", "delete", "-s", session, "--yes");
  expect(isIndexed()).toBe(false);
  expect(found(repo, "keep")).toEqual([1]);
  expect(repo.json("doctor").problems).toEqual([]);
});

test("searches that race with each other and with new turns all get the whole answer", async () => {
  using repo = sandbox();
  await generateHistory(repo, { turns: 120 });
  const start = (...args: string[]) =>
    Bun.spawn([BINARY, "--json", ...args], { cwd: repo.root, env: repo.env }).stdout.json();
  const searches = Array.from({ length: 4 }, () => start("search", markerOf(1, 110)));
  repo.turn("Meanwhile", "true");
  expect(await Promise.all(searches)).toMatchObject(searches.map(() => ({ hits: [{ turn: 110 }] })));
  expect(found(repo, "meanwhile")).toEqual([121]);
});

test("a long timeline follows labels, undo and new turns, and pages across shards", async () => {
  using repo = sandbox();
  await generateHistory(repo, { turns: 102 });
  const page = (...flags: string[]) => repo.json("timeline", "--limit", "3", ...flags);
  page();
  repo.json("label", "marked", "--turn", "101");
  repo.json("undo");
  repo.turn("Later", "seq 4 > new.txt");
  expect(page().turns).toMatchObject([
    { number: 101, label: "marked" },
    { reverted: true },
    { number: 103, additions: 4 },
  ]);
  expect(page("--after", "98")).toMatchObject({
    turns: [{ number: 99 }, { number: 100 }, { number: 101 }],
    more: true,
  });
  expect(page("--before", "101").turns).toMatchObject([{ number: 98 }, { number: 99 }, { number: 100 }]);
});

test.skipIf(lacksUnprivileged()).each(["behind", "missing"])(
  "a read-only repository whose index is %s can be searched",
  (state) => {
    using repo = sandbox();
    repo.turn("One needle", "true");
    found(repo, "needle");
    repo.turn("Two needle", "echo x > x.txt");
    if (state === "missing") rmSync(`${repo.root}/${INDEX}`, { recursive: true });
    repo.sh("chmod -R a-w .git");
    const before = repo.state(`${repo.root}/.git`);
    const json = (...args: string[]) => JSON.parse(repo.ok([...UNPRIVILEGED, BINARY, "--json", ...args]));
    expect(json("search", "needle").hits).toHaveLength(2);
    expect(json("blame", "x.txt").lines).toMatchObject([{ turn: 2 }]);
    expect(json("sessions").sessions).toMatchObject([{ turns: 2 }]);
    expect(repo.state(`${repo.root}/.git`)).toEqual(before);
  },
);

test.skipIf(lacks("tmux"))("a terminal sees a bar while the index is built, which is then erased", async () => {
  using repo = sandbox();
  await generateHistory(repo, { turns: 800 });
  const script = `${BINARY} search ${markerOf(1, 7)}; echo ended; cat`;
  using screen = startScreen(repo, ["sh", "-c", `read go; ${script}`], 80, 10);
  repo.ok(["tmux", "-S", `${repo.base}/tmux`, "pipe-pane", `cat > ${repo.base}/drawn`]);
  screen.press("Enter");
  await screen.shows("ended");
  expect(repo.read("../drawn")).toMatch(/Indexing the history [█░]+ \d+%/);
  expect(screen.text()).not.toContain("Indexing");
  expect(hits(repo, markerOf(1, 7))).toMatchObject([{ turn: 7 }]);
});
