import { afterAll, expect, test } from "bun:test";
import { BINARY, type Sandbox } from "../../support/sandbox";
import { answer, talk } from "../../support/scenarios/family";
import { fakeToken } from "../../support/scenarios/recording";
import { column, counting, outcome } from "../../support/scenarios/replay";

const shared = counting(2);
afterAll(() => shared[Symbol.dispose]());
shared.json("undo");
talk(shared, shared.root, "Explain", {}, [answer("It counts.\x1b]0;title\x07")]);
const { session } = shared.json("status");
const recording = shared.ok([BINARY, "export", "--format", "jsonl"]);
const elsewhere = (text: string, ...flags: string[]) => {
  shared.write({ "../bug.jsonl": text });
  return shared.exec([BINARY, "replay", "bug.jsonl", ...flags], { cwd: shared.base, env: { PATH: "" } });
};

/** Adds an event with plain git, as another version would. */
function appendEvent(repo: Sandbox, event: { type: string; [field: string]: unknown }, seal: string): void {
  repo.write({ "../event.json": JSON.stringify({ at: 1, ...event }) });
  repo.sh(`ref=refs/mendcode/journal/${repo.json("status").session}; export GIT_INDEX_FILE=${repo.base}/index
    git read-tree $ref; git update-index --cacheinfo 100644,$(git hash-object -w ../event.json),events-1.jsonl
    git update-ref $ref $(git commit-tree -p $ref -m ${event.type} -m 'Mendcode-Fingerprint: ${seal}' $(git write-tree))`);
}

test("replay prints the header, the transcript and the verdict", () => {
  const { exitCode, stdout } = shared.run("replay", "--strict");
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(
    /^Session \w+: Count to 1\nFormat +mendcode-recording@1\nStarted .*\nBegan from +commit \w+ on main\n/,
  );
  expect(stdout).toMatch(
    /Turn 2 .*undone\n {2}Count to 2\n\nTurn 3 .*\n\nYou\n {2}Explain\n\nAgent\n {2}It counts\.\n/,
  );
  expect(stdout).toMatch(/Entries +8 applied, 0 skipped\nFolds agree +yes\nMatches live +yes \(\w{64}\)\nDamage +none/);
});

test("a file replays to the same result with no repository and no git, and so does a pipe", () => {
  const { header: _, ...live } = shared.json("replay");
  expect(live).toMatchObject({ deterministic: true, liveMatch: "yes", firstFailure: null });
  expect(column(live, "prompt")).toEqual(["Count to 1", "Explain"]);
  expect(JSON.parse(elsewhere(recording, "--json").stdout)).toMatchObject(live);
  expect(JSON.parse(shared.sh(`cat ../bug.jsonl | ${BINARY} replay - --json`))).toMatchObject(live);
});

test("malformed lines fail a file, and a second session is only pointed out", () => {
  const twice = elsewhere(recording + recording);
  expect([twice.exitCode, twice.stdout]).toEqual([0, expect.stringContaining("A second session starts at line 11.")]);
  const cut = elsewhere(recording.slice(0, -20));
  expect([cut.exitCode, cut.stdout]).toEqual([1, expect.stringContaining("Damaged at line 10: it is not valid JSON")]);
});

test("a session is found by its refs, and an earlier commit of its journal replays up to there", () => {
  const tip = shared.git("rev-parse", `mendcode/sessions/${session}`);
  for (const name of [`refs/mendcode/sessions/${session}`, `mendcode/journal/${session}`, tip, "count to 1"])
    expect(shared.json("replay", name)).toMatchObject({ session, applied: 8 });
  expect(column(shared.json("replay", `mendcode/journal/${session}~2`), "number")).toEqual([1, 2]);
  for (const name of ["main", "nothing", "none.jsonl"]) expect(shared.refusal("replay", name).code).toBe("not_found");
});

test("a running turn has no fingerprint to match", () => {
  using repo = counting(1);
  repo.json("turn", "begin", "-m", "Open");
  expect(repo.json("replay", "--strict").liveMatch).toBe("unknown");
});

test.each([
  ["--setup", "true"],
  ["--exec", " "],
  ["--exec", "true", "--timeout", "soon"],
  ["--base", "main"],
  ["--branch", "main", "name"],
  [`${import.meta.dir}/../../fixtures/recordings/every-event.jsonl`, "--exec", "true"],
])("replay %s %s is wrong usage", (...args) => {
  expect(shared.run("replay", ...args).exitCode).toBe(2);
});

test("a later version's event is skipped, listed and exported, and the mismatch fails only --strict", () => {
  using repo = counting(1);
  appendEvent(repo, { type: "teleported", to: "Mars" }, "f".repeat(64));
  repo.write({ ".mendcode.yaml": "from: the future" });
  expect(outcome(repo, "replay")).toMatchObject({ status: 0, liveMatch: "no", skipped: [{ position: 4 }] });
  const { exitCode, stdout } = repo.run("replay", "--strict");
  expect([exitCode, stdout]).toEqual([1, expect.stringContaining("Skipped entry 4 (teleported): from a later")]);
  repo.write({ ".mendcode.yaml": null });
  expect(repo.run("export", "--format", "jsonl").stdout).toContain(
    '"kind":"teleported","turn":null,"data":{"to":"Mars"}',
  );
});

test.each(["worktree/n", "turn.json"])("a lost %s is damage, and nothing is run", (path) => {
  using repo = counting(2);
  const id = repo.git("rev-parse", `mendcode/sessions/${repo.json("status").session}~1:${path}`);
  repo.write({ [`.git/objects/${id.slice(0, 2)}/${id.slice(2)}`]: null });
  const report = outcome(repo, "replay", "--exec", "true");
  expect([report.status, column(report, "exitCode")]).toEqual([1, [null, null]]);
  expect(report.damage.at(-1).problem).toContain(id);
  expect(repo.refusal("bisect", "--exec", "true").code).toBe("damaged");
});

test.each([
  [":events-1.jsonl", [1], "entry 4: the events up to turn_ended cannot be read"],
  ["~1", [], "entry 1: the journal up to here cannot be read"],
  ["", [], "entry 1: the journal up to here cannot be read"],
])("without the journal's object %j, replay still reports what is left", (place, turns, finding) => {
  using repo = counting(2);
  const { session } = repo.json("status");
  const id = repo.git("rev-parse", `mendcode/journal/${session}${place}`);
  repo.write({ [`.git/objects/${id.slice(0, 2)}/${id.slice(2)}`]: null });
  const report = outcome(repo, "replay");
  expect([report.status, report.session, column(report, "number")]).toEqual([1, session, turns]);
  expect(repo.run("replay").stdout).toContain(`Damaged at ${finding}. The git object ${id} is missing`);
});

test("a recording says which event was lost, and counts those that cannot follow it", () => {
  using repo = counting(4);
  const id = repo.git("rev-parse", `mendcode/journal/${repo.json("status").session}~2:events-1.jsonl`);
  repo.write({ [`.git/objects/${id.slice(0, 2)}/${id.slice(2)}`]: null });
  expect(JSON.parse(elsewhere(repo.ok([BINARY, "export", "--format", "jsonl"]), "--json").stdout).damage).toEqual([
    { line: 5, problem: expect.stringContaining(id) },
    { line: 6, problem: expect.stringContaining("nor can 3 of the later ones") },
  ]);
});

test("a title that could be no file's name finds its session", () => {
  using repo = counting(1);
  for (const title of ["n/a", "数".repeat(100)]) {
    repo.json("session", "rename", title);
    expect(repo.json("replay", title).title).toBe(title);
  }
});

test("a fork and a purged session replay, with the files that they now hold", () => {
  using repo = counting(2);
  repo.json("fork", "1");
  repo.turn("Use hunter2hunter2", "echo hunter2hunter2 > n");
  repo.ok([BINARY, "purge", "--yes", "--text", "hunter2hunter2"]);
  const report = repo.json("replay", "--strict", "--exec", "cat n");
  expect(report).toMatchObject({ liveMatch: "yes", header: { history: { parent: { atTurn: 1 } } } });
  expect(column(report, "status")).toEqual(["passed", "passed"]);
  expect(JSON.stringify([report, repo.json("replay")])).not.toContain("hunter2");
});

test("a recording's config keeps no argument, password or token", () => {
  using repo = counting(1);
  const providers = { own: { type: "anthropic", baseUrl: "https://me:sesame@example.com/sesame?key=sesame" } };
  const config = { acp: { helper: ["helper", "--key", "sesame"] }, engine: { providers, model: fakeToken() } };
  repo.write({ [`${repo.home}/.config/mendcode/config.yaml`]: JSON.stringify(config) });
  const [header = ""] = repo.ok([BINARY, "export", "--format", "jsonl"]).split("\n");
  expect(header).not.toContain("sesame");
  const engine = { model: "‹secret›", providers: { own: { baseUrl: "https://example.com" } } };
  expect(JSON.parse(header)).toMatchObject({ directory: repo.root, config: { engine } });
});
