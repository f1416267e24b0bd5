/** `gc` and `purge` clear up after other commands' crashes, and leave alone the commands that are still at work. */
import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { ClaudeLog } from "../../support/agents/logs";
import { litterOf } from "../../support/faults/end-state";
import { holds } from "../../support/faults/projects";
import { BINARY, type Sandbox, sandbox } from "../../support/sandbox";
import { saved } from "../../support/scenarios/importing";
import { SECRET } from "../../support/scenarios/purge";
import { until } from "../../support/scenarios/recording";
import { prompts, Team } from "../../support/scenarios/team";
import { lacksStrace, strace } from "../../support/system/strace";

/** Runs a command that is stopped at its first call of this name, for as long as `gc` takes. */
async function withGcAt(repo: Sandbox, call: string, ...args: string[]): Promise<number> {
  const argv = [...strace(repo, [`${call}:signal=STOP:when=1`]), BINARY, ...args];
  const child = Bun.spawn(argv, { cwd: repo.root, env: repo.env, stdout: "ignore", stderr: "ignore" });
  try {
    await until(() => repo.exists("../trace") && readFileSync(`${repo.base}/trace`, "utf8").includes("stopped by"));
    repo.json("gc");
  } finally {
    child.kill("SIGCONT");
  }
  return child.exited;
}

describe.skipIf(lacksStrace)("gc beside", () => {
  test("an import leaves its pack", async () => {
    using repo = sandbox({ "a.txt": "one\n" });
    const log = saved(repo, new ClaudeLog().turn("First").text);
    expect(await withGcAt(repo, "fsync", "import", log)).toBe(0);
    expect([repo.json("timeline").turns.length, repo.fsck()]).toEqual([1, ""]);
  });

  test("a fetch leaves its download", async () => {
    using team = new Team();
    const { session } = team.laptop.turn("First", "true");
    team.laptop.json("push");
    expect(await withGcAt(team.desktop, "rename", "fetch")).toBe(0);
    expect([prompts(team.desktop, session), team.desktop.fsck()]).toEqual([["First"], ""]);
  });
});

describe.skipIf(lacksStrace).each([
  ["in the staging folder", "rename", 1],
  ["under an incoming ref", "fsync", 2],
])("what a killed fetch has left %s", (_, call, nth) => {
  function afterKilledFetch(): Team {
    const team = new Team();
    team.laptop.turn(SECRET, "true");
    team.laptop.json("push");
    team.desktop.turn("Ours", "true");
    team.desktop.exec([...strace(team.desktop, [`${call}:signal=KILL:when=${nth}`]), BINARY, "fetch"]);
    expect(litterOf(team.desktop).join()).toContain(nth === 1 ? "staging" : "incoming");
    return team;
  }

  test("is cleared by gc", () => {
    using team = afterKilledFetch();
    team.desktop.json("gc");
    expect([litterOf(team.desktop), team.desktop.fsck()]).toEqual([[], ""]);
  });

  test("does not escape a purge", () => {
    using team = afterKilledFetch();
    team.desktop.json("purge", "--text", SECRET, "--yes");
    expect([holds(team.desktop, SECRET), litterOf(team.desktop)]).toEqual([false, []]);
  });
});
