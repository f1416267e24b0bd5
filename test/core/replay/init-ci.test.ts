import { expect, test } from "bun:test";
import { dirname } from "node:path";
import { parse } from "yaml";
import { BINARY, sandbox } from "../../support/sandbox";
import { lacks, PATH_WITH_TOOLS } from "../../support/system/tools";

const WORKFLOW = ".github/workflows/mendcode.yml";
const COMMANDS = ["--setup", "echo 'a: b' > dep # $&", "--exec", 'test -e dep && test "$(cat n)" = 1'];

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
  repo.json("init", "--ci", ...COMMANDS);
  const result = repo.exec(["actionlint", WORKFLOW], { env: { PATH: PATH_WITH_TOOLS } });
  expect(result).toEqual({ exitCode: 0, stdout: "", stderr: "" });
});

test("the workflow's replay step passes with no sessions, and names the failing turn once they are pushed", () => {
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
});
