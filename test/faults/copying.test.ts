import { expect, test } from "bun:test";
import { acpSite } from "../support/agents/acp";
import { BINARY, type Sandbox } from "../support/sandbox";
import { installedProject } from "../support/scenarios/installed";
import { worktreesBeside } from "../support/scenarios/killed-fanout";
import { lacksStrace } from "../support/system/strace";

/** The copying runs on several threads, so a kill is aimed by its path, and not by counting calls. */
function killAt(repo: Sandbox, calls: string, path: string, ...args: string[]): void {
  const strace = ["strace", "-f", "-o", "/dev/null", "-P", path, "-e", `inject=${calls}:signal=KILL`];
  expect(repo.exec([...strace, BINARY, ...args]).exitCode).not.toBe(0);
}

const MOMENTS = [
  ["while a folder is copied", "/^open", (repo) => `${repo.root}/node_modules/dep/index.js`],
  [
    "as the copies are noted",
    "/^rename",
    (repo, name) => `${repo.root}/.git/worktrees/${name}/mendcode-copied.mendcode-tmp`,
  ],
  ["between putting two in their places", "/^rename", (repo, name) => `${repo.base}/${name}/.mendcode-copying/1`],
];

test.skipIf(lacksStrace).each(MOMENTS)(
  "a fork that is killed %s has no half copy, and can be removed",
  (_, calls, pathOf) => {
    using repo = installedProject();
    repo.write({ "node_modules/other/index.js": "other\n" });
    const before = repo.state();
    killAt(repo, calls, pathOf(repo, "try"), "fork", "--worktree", "../try");

    expect([repo.exists("../try/.mendcode-copying"), repo.exists("../try/data")]).toEqual([
      true,
      repo.exists("../try/data/dev.db"),
    ]);
    expect(repo.exists("../try/node_modules")).toBe(repo.exists("../try/node_modules/dep/index.js"));
    expect(repo.git("-C", "../try", "status", "--short")).toBe(repo.git("status", "--short"));
    repo.json("-C", "../try", "session", "remove-worktree");
    expect([repo.exists("../try"), repo.state()]).toEqual([false, before]);
  },
);

test.skipIf(lacksStrace).each(MOMENTS)("gc clears up after a fan-out that is killed %s", (_, calls, pathOf) => {
  using repo = installedProject();
  acpSite({ ant: [], bee: [] }, repo);
  killAt(repo, calls, pathOf(repo, "project-ant-say-hi"), "fanout", "say Hi", "ant", "bee");

  expect(worktreesBeside(repo)).toHaveLength(1);
  repo.json("gc");
  expect([worktreesBeside(repo), repo.json("sessions").sessions.length]).toEqual([[], 1]);
});
