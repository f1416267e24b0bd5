import { expect, test } from "bun:test";
import { openWorkspace } from "../../../core/record/lock";
import { removeLooseSuperseded } from "../../../core/upkeep/superseded";
import { HookSession } from "../../support/agents/hooks";
import { type Sandbox, sandbox } from "../../support/sandbox";

const HOUR = 3_600_000;

function unreachable(repo: Sandbox, type = ""): number {
  return repo.git("fsck", "--unreachable", "--no-progress").split(`unreachable ${type}`).length - 1;
}

/** One ended turn and one that is running, of `calls` calls each. */
function busyAgent(repo: Sandbox, calls: number): { agent: HookSession; journal: string } {
  const agent = new HookSession(repo);
  let session = "";
  for (const name of ["Ended", "Running"]) {
    session = agent.prompt(name);
    for (let call = 1; call <= calls; call++) agent.shell(`echo ${name} ${call} > log.txt`);
    if (name === "Ended") agent.stop();
  }
  return { agent, journal: `refs/mendcode/journal/${session}` };
}

async function removeInBackground({ root, env }: Sandbox, now: number): Promise<void> {
  const { repository } = await openWorkspace({ cwd: root, env, now: Date.now, uuid: () => "" });
  removeLooseSuperseded(repository, now);
}

test("gc frees every commit that hooks have replaced, while a turn runs too", () => {
  using repo = sandbox({ "log.txt": "" });
  const { agent } = busyAgent(repo, 2);
  expect(unreachable(repo, "commit")).toBe(5 + 4);
  repo.json("gc");
  expect([unreachable(repo), repo.fsck()]).toEqual([0, ""]);
  agent.stop();
  repo.json("undo", "--part", "2");
  expect(repo.read("log.txt")).toBe("Running 1\n");
});

test("gc only packs while git is at work, and spares a commit that is ahead of its journal's ref", () => {
  using repo = sandbox({ "log.txt": "" });
  const { agent, journal } = busyAgent(repo, 1);
  agent.stop();
  repo.write({ ".git/index.lock": "" });
  const before = unreachable(repo);
  repo.json("gc");
  expect(unreachable(repo)).toBe(before);
  repo.write({ ".git/index.lock": null });
  const newest = repo.git("rev-parse", journal);
  repo.git("update-ref", journal, `${journal}~1`);
  repo.json("gc");
  repo.git("update-ref", journal, newest);
  expect([repo.fsck(), repo.json("doctor").problems]).toEqual(["", []]);
});

test("the background run removes replaced commits once they are old, and gc still finds all the rest", async () => {
  using repo = sandbox({ "log.txt": "" });
  // The events of 17 calls fill one file and begin another.
  const { agent } = busyAgent(repo, 17);
  const before = unreachable(repo, "commit");
  await removeInBackground(repo, Date.now());
  expect(unreachable(repo, "commit")).toBe(before);
  await removeInBackground(repo, Date.now() + HOUR);
  expect([unreachable(repo, "commit"), repo.fsck()]).toEqual([2, ""]);
  agent.stop();
  expect(repo.json("replay", "--strict")).toMatchObject({ applied: 1 + 36 + 36, damage: [] });
  repo.json("session", "delete", "--yes");
  repo.json("gc");
  expect(repo.git("cat-file", "--batch-all-objects", "--batch")).not.toContain("Ended");
});

test("the background run leaves a replaced commit that the user has tagged", async () => {
  using repo = sandbox({ "log.txt": "" });
  const { agent, journal } = busyAgent(repo, 2);
  repo.git("tag", "halfway", journal);
  agent.stop();
  await removeInBackground(repo, Date.now() + HOUR);
  expect(repo.fsck()).toBe("");
});

test.each(["", "--split=no-merge"])(
  "replaced commits that git's graph lists stay, as does the graph (%s)",
  async (flag) => {
    using repo = sandbox({ "log.txt": "" });
    const agent = new HookSession(repo);
    agent.prompt("Work");
    for (const call of [1, 2, 3, 4]) {
      agent.shell(`echo ${call} > log.txt`);
      if (call < 4) repo.sh(`git commit-graph write --reachable ${flag}`);
    }
    agent.stop();
    const graphs = () => repo.sh("find .git/objects/info -type f");
    const [before, replaced] = [graphs(), unreachable(repo, "commit")];
    await removeInBackground(repo, Date.now() + HOUR);
    expect(repo.fsck()).toBe("");
    repo.json("gc");
    expect([graphs(), repo.fsck()]).toEqual([before, ""]);
    expect(unreachable(repo, "commit")).toBeLessThan(replaced);

    repo.json("session", "delete", "--yes");
    repo.json("gc");
    expect([unreachable(repo, "commit"), repo.fsck()]).toEqual([0, ""]);
    expect(repo.git("cat-file", "--batch-all-objects", "--batch")).not.toContain("Work");
  },
);

test("gc does not rewrite the user's pack to free a replaced commit", () => {
  using repo = sandbox({ "log.txt": "" });
  const { agent } = busyAgent(repo, 1);
  repo.git("repack", "-adbq");
  const usersPack = () => repo.sh("ls .git/objects/pack/pack-*");
  const before = usersPack();
  agent.stop();
  repo.json("gc");
  expect([usersPack(), repo.fsck()]).toEqual([before, ""]);
});
