import { expect } from "bun:test";
import { listIfPresent } from "../../git/base/disk";
import { acpSite, quickAgent } from "../support/agents/acp";
import { listed } from "../support/faults/end-state";
import { startProject } from "../support/faults/projects";
import { testReruns } from "../support/faults/rerun";
import { killFanout, worktreesBeside } from "../support/scenarios/killed-fanout";
import { sessionsOf } from "../support/scenarios/team";

testReruns({
  "a fan-out"(repo) {
    startProject(repo);
    acpSite({ ant: [], bee: [] }, repo, quickAgent(repo));
    repo.write({ "app.txt": "mine\n" });
    let earlier: string[] = [];
    let reported = "";
    return {
      args: ["fanout", "run echo WHO >> app.txt", "ant", "bee"],
      verify: ({ sessions }) => expect(sessions).toMatchObject([{ additions: 1 }, { additions: 1 }]),
      addsWorktrees: true,
      isUnrepeatable: true,
      afterFault({ stdout }) {
        earlier = sessionsOf(repo);
        reported = stdout;
      },
      // Each fan-out makes forks of its own. One of the first run's has to stay if its agent began, or if the user was
      // told of it. Such a fork is taken out as the user would, and any other is litter.
      afterRerun() {
        for (const { id, directory, turns, running } of listed(repo)) {
          const isKept = turns > 0 || running || reported.includes(`"session":"${id}"`);
          if (!isKept || !earlier.includes(id)) continue;
          // The prompt may still be in the queue. A turn that was cut off inside its call ends before that call's work.
          repo.run("queue", "drop", "--all", "-s", id);
          repo.json("-C", directory, "run", "--", "true");
          repo.json("session", "remove-worktree", id);
          repo.json("session", "delete", id, "--yes");
        }
      },
      look: () => ({
        folders: worktreesBeside(repo).length,
        registered: listIfPresent(`${repo.root}/.git/worktrees`).length,
      }),
    };
  },
  "a gc that clears up after a killed fan-out"(repo) {
    startProject(repo);
    acpSite({ ant: [] }, repo);
    killFanout(repo, "claude", "ant");
    return {
      args: ["gc"],
      verify: () => expect([worktreesBeside(repo), listed(repo)]).toEqual([[], []]),
      look: () => [worktreesBeside(repo), repo.git("worktree", "list"), listIfPresent(`${repo.root}/.git/worktrees`)],
    };
  },
});
