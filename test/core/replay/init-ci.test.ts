import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { parse } from "yaml";
import { BINARY, type Sandbox, sandbox } from "../../support/sandbox";
import { lacks, PATH_WITH_TOOLS } from "../../support/system/tools";

const WORKFLOW = ".github/workflows/mendcode.yml";
const COMMANDS = ["--setup", "echo 'a: b' > dep # $&", "--exec", 'test -e dep && test "$(cat n)" = 1'];
const RELEASED = readFileSync(`${import.meta.dir}/../../fixtures/ci-workflow-0.1.0.yml`, "utf8");
const SOURCE = "https://example.com/mendcode.git#v1";

/** GitHub runs a step in bash. */
const testWithBash = test.skipIf(lacks("bash"));

test("the workflow is all that is written, and an edited one is kept unless forced", () => {
  using repo = sandbox({ n: "0\n" });
  expect(repo.json("init", "--ci", "--dry-run").text).toContain("mendcode replay");
  expect(repo.git("status", "--porcelain", "--ignored")).toBe("");
  expect([repo.json("init", "--ci").changed, repo.json("init", "--ci").changed]).toEqual([true, false]);
  expect(repo.git("status", "--porcelain", "--ignored", "-uall")).toBe(`?? ${WORKFLOW}`);
  repo.write({ [WORKFLOW]: "mine" });
  expect([repo.refusal("init", "--ci").code, repo.read(WORKFLOW)]).toEqual(["conflict", "mine"]);
  expect(repo.json("init", "--ci", "--force").changed).toBe(true);
  expect(repo.run("init", "--exec", "true").exitCode).toBe(2);
});

test.skipIf(lacks("actionlint"))("actionlint accepts the workflow", () => {
  using repo = sandbox();
  repo.json("init", "--ci", "--source", SOURCE, ...COMMANDS);
  const result = repo.exec(["actionlint", WORKFLOW], { env: { PATH: PATH_WITH_TOOLS } });
  expect(result).toEqual({ exitCode: 0, stdout: "", stderr: "" });
});

testWithBash(
  "the workflow's replay step passes with no sessions, and names the failing turn once they are pushed",
  () => {
    using repo = sandbox({ n: "0\n" });
    repo.json("init", "--ci", ...COMMANDS);
    for (const turn of [1, 2]) repo.turn(`Count to ${turn}`, `echo ${turn} > n`);
    repo.sh(`git checkout -qb feature; git commit -qam Count; git init -q --bare ../remote; git remote add origin ../remote
    git push -q origin main feature; git clone -q ../remote ../ci; git -C ../ci checkout -q origin/feature`);
    const job = parse(repo.read(WORKFLOW)).jobs.replay;
    const runner = { GITHUB_HEAD_REF: "feature", GITHUB_BASE_REF: "main", GITHUB_STEP_SUMMARY: "../summary.md" };
    const env = { ...job.env, ...runner, RUNNER_TEMP: repo.base, PATH: `${dirname(BINARY)}:${repo.env.PATH}` };
    const step = () => repo.exec(["bash", "-ec", job.steps[2].run], { cwd: `${repo.base}/ci`, env });
    expect(step()).toMatchObject({ exitCode: 0 });
    repo.json("push");
    expect(step()).toMatchObject({ exitCode: 1 });
    expect(repo.read("../summary.md")).toContain("**First failure: turn 2**: `Count to 2`");
    expect(repo.read("../replay.xml")).toContain('tests="4" failures="1"');
  },
);

test("--source is written into the workflow, which then reads no variable", () => {
  using repo = sandbox();
  const workflow = (...flags: string[]) => repo.json("init", "--ci", "--dry-run", ...flags).text;
  for (const given of [SOURCE, `git+${SOURCE}`])
    expect(parse(workflow("--source", given)).jobs.replay.steps[1].env).toEqual({ SOURCE });
  expect(workflow("--source", SOURCE)).not.toContain("vars.");
  expect(workflow()).toContain("vars.MENDCODE_SOURCE");
  for (const bad of ["", "../mendcode", "git@example.com:m.git", "https://me:pw@example.com/m", `${SOURCE}$\{{x}}`])
    expect(repo.refusal("init", "--ci", "--source", bad).code).toBe("invalid_input");
  expect([repo.exists(WORKFLOW), repo.run("init", "--source", SOURCE).exitCode]).toEqual([false, 2]);
});

test("a release's workflow is brought up to date, unless that would lose an edit or a command", () => {
  using repo = sandbox();
  const released = RELEASED.replace('CHECK: ""', 'CHECK: "make"');
  repo.write({ [WORKFLOW]: `${released}# Mine\n` });
  expect(repo.refusal("init", "--ci", "--exec", "make").code).toBe("conflict");
  repo.write({ [WORKFLOW]: released });
  expect(repo.refusal("init", "--ci").code).toBe("conflict");
  repo.json("init", "--ci", "--exec", "make", "--source", SOURCE);
  expect(repo.read(WORKFLOW)).toContain(SOURCE);
});

/** Both repositories have `branch`, and old sessions on it. The runner's clone is at the outsider's commit. */
function outsidersPullRequest(repo: Sandbox, branch: string): void {
  repo.sh(`git init -q --bare ../remote; git remote add origin ../remote; git checkout -qB ${branch}`);
  repo.turn("Thrown away", "touch broken");
  repo.sh(`rm broken; git push -q origin --all; git clone -q --bare ../remote ../fork`);
  for (const remote of ["origin", "../fork"]) repo.json("push", remote);
  repo.turn("Committed later", "echo 1 > n", "--new");
  repo.git("commit", "-qam", "Count");
  repo.json("push", "../fork");
  repo.turn("On top", "true", "--new");
  repo.json("push", "../fork");
  repo.sh(`git push -q ../fork HEAD; git push -q origin HEAD:refs/pull/1/head; git clone -q ../remote ../ci
    cd ../ci; git fetch -q origin refs/pull/1/head; git checkout -q FETCH_HEAD`);
}

function replayStep(repo: Sandbox, workflow: string, branch: string, fork: string) {
  const env = {
    CHECK: "test ! -e broken",
    FROM_FORK: "true",
    FORK_URL: fork,
    GITHUB_HEAD_REF: branch,
    GITHUB_BASE_REF: "main",
    GITHUB_STEP_SUMMARY: "../summary.md",
    RUNNER_TEMP: repo.base,
    PATH: `${dirname(BINARY)}:${repo.env.PATH}`,
  };
  const result = repo.exec(["bash", "-ec", parse(workflow).jobs.replay.steps[2].run], { cwd: `${repo.base}/ci`, env });
  const checked = ["Thrown away", "Committed later", "On top"].filter((it) => repo.read("../replay.xml").includes(it));
  return { ...result, checked };
}

testWithBash.each(["main", "fix"])("an outsider's branch called %s is checked by its own sessions alone", (branch) => {
  using repo = sandbox({ n: "0\n" });
  outsidersPullRequest(repo, branch);
  const { text } = repo.json("init", "--ci", "--dry-run");
  const gone = replayStep(repo, text, branch, "");
  expect(gone).toMatchObject({ exitCode: 0, checked: [], stdout: expect.stringContaining("::warning::") });
  const checked = ["Committed later", "On top"];
  expect(replayStep(repo, text, branch, `${repo.base}/fork`)).toMatchObject({ exitCode: 0, checked });
});

testWithBash("a release's workflow does not judge an outsider's main by main's old sessions", () => {
  using repo = sandbox({ n: "0\n" });
  outsidersPullRequest(repo, "main");
  expect(replayStep(repo, RELEASED, "main", "")).toMatchObject({ exitCode: 0, checked: [] });
  repo.json("push", "--all");
  expect(replayStep(repo, RELEASED, "main", "")).toMatchObject({ exitCode: 0, checked: ["Committed later", "On top"] });
});
