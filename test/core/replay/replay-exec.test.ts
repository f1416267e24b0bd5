import { afterAll, expect, test } from "bun:test";
import MarkdownIt from "markdown-it";
import { sandbox } from "../../support/sandbox";
import { fakeToken } from "../../support/scenarios/recording";
import { column, counting, outcome, partlyUndoneTurn, turnWithoutSnapshot } from "../../support/scenarios/replay";

const shared = counting(3);
afterAll(() => shared[Symbol.dispose]());

test("every turn is checked, the first failure is named with its prompt, and the checkout is untouched", () => {
  const before = [shared.state(), shared.git("for-each-ref"), shared.read(".git/index")];
  const check = "echo saw $(cat n); n=$(cat n); rm -r n src; exit $((n - 1))";
  const { exitCode, stdout } = shared.run("replay", "--exec", check);
  expect([exitCode, stdout]).toEqual([1, expect.stringMatching(/\nFirst failure: turn 2: Count to 2\n {2}saw 2\n$/)]);
  const report = outcome(shared, "replay", "--exec", check);
  expect([report.firstFailure, column(report, "exitCode")]).toEqual([2, [0, 1, 2]]);
  expect(column(outcome(shared, "replay", "--exec", check, "--fail-fast"), "exitCode")).toEqual([0, 1, null]);
  expect([shared.state(), shared.git("for-each-ref"), shared.read(".git/index")]).toEqual(before);
});

test("the set-up runs once and what it installs survives, but its failure ends the replay", () => {
  const setup = "mkdir src/deps; echo once >> src/deps/lib; echo changed > n";
  const report = shared.json("replay", "--setup", setup, "--exec", "echo $MENDCODE_TURN $(cat n src/deps/lib)");
  expect(column(report, "output")).toEqual(["1 1 once\n", "2 2 once\n", "3 3 once\n"]);
  const failed = outcome(shared, "replay", "--setup", "if", "--exec", "true");
  expect(failed).toMatchObject({ status: 1, setup: { exitCode: 2, output: expect.stringMatching(/syntax error/i) } });
  expect(column(failed, "status")).toEqual(["not_run", "not_run", "not_run"]);
});

test("undone turns and calls are left out, and a turn with no snapshot is skipped", () => {
  using repo = sandbox({ n: "0\n" });
  partlyUndoneTurn(repo);
  repo.turn("Undone", "echo undone > n");
  repo.json("undo");
  turnWithoutSnapshot(repo, "Unseen", "echo unseen > n");
  repo.turn("Last", "echo last >> n");
  expect(repo.json("replay", "--exec", "cat n").turns).toMatchObject([
    { number: 1, output: "first call\n" },
    { number: 3, exitCode: null, status: "no_snapshot" },
    { number: 4, output: "unseen\nlast\n" },
  ]);
});

test("a session with no files to check is refused, not passed", () => {
  using repo = sandbox({ n: "0\n" });
  turnWithoutSnapshot(repo, "Unseen", "true");
  for (const name of ["replay", "bisect"]) expect(repo.refusal(name, "--exec", "true").code).toBe("invalid_input");
  expect(repo.json("replay").liveMatch).toBe("yes");
});

test("the JUnit file and the summary give each result, and recorded text stays text", () => {
  using repo = counting(1);
  repo.turn("<img src=x> | `@team` & [a](b)", "echo 2 > n");
  turnWithoutSnapshot(repo, "Unseen", "true");
  const check = `printf '\\001]]> \`\`\`\\n<script> ${fakeToken()}'; test $(cat n) = 1`;
  expect(repo.run("replay", "--exec", check, "--junit", "../out/r.xml", "--summary", "../r.md").exitCode).toBe(1);
  const xml = repo.read("../out/r.xml");
  expect(xml).toContain('<testsuites name="mendcode replay" tests="4" failures="1" errors="0" skipped="1"');
  expect(xml).toContain('name="Turn 2: &lt;img src=x&gt; | `@team` &amp; [a](b)"');
  expect(xml).toContain('<failure message="failed (1)">\\u0001]]&gt; ```\n&lt;script&gt; ‹secret›</failure>');
  const html = new MarkdownIt({ html: true }).render(repo.read("../r.md"));
  expect(html).toContain("<h2>mendcode replay: 1 of 1 session failed</h2>");
  expect(html).toContain("<td><code>&lt;img src=x&gt; | `@team` &amp; [a](b)</code></td>");
  expect(html).not.toMatch(/<img|<script|<a |ghp_/);
});

test("compare checks a partly undone session as far as it is applied", () => {
  using repo = sandbox({ n: "0\n" });
  const session = partlyUndoneTurn(repo);
  const other = repo.turn("Other", "echo other > n", "--new").session;
  expect(repo.json("compare", session, other, "--exec", "cat n").sessions[0].check.output).toBe("first call\n");
  expect(repo.json("compare", session, other, "--diff").patch).toContain("-first call\n+other");
});
