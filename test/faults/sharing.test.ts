import { expect } from "bun:test";
import { refsOf } from "../support/faults/end-state";
import { holds, startProject } from "../support/faults/projects";
import { type Job, testReruns } from "../support/faults/rerun";
import { Sandbox } from "../support/sandbox";
import { SECRET } from "../support/scenarios/purge";

const REMOTE = "../remote.git";

/** Gives the project a remote. Returns a colleague's clone of it. */
function withColleague(repo: Sandbox): Sandbox {
  startProject(repo);
  repo.sh(`git init -q --bare ${REMOTE}; git remote add origin ${REMOTE}; git push -q origin main`);
  const colleague = new Sandbox();
  colleague.git("clone", "--quiet", `${repo.base}/remote.git`, ".");
  return colleague;
}

/** A session of the project's that the colleague has taken further, and pushed. */
function continuedBy(colleague: Sandbox, repo: Sandbox, first = "First"): void {
  const { session } = repo.turn(first, "echo first > first.txt", "--new");
  repo.json("push");
  colleague.json("fetch");
  colleague.json("fork", "-s", session, "--keep-files");
  colleague.turn("Theirs", "echo theirs > theirs.txt", "-s", session);
  colleague.json("push", "origin", session);
}

function expectStatuses(...expected: string[]): Job["verify"] {
  return ({ sessions }) => expect(sessions.map(({ status }: { status: string }) => status).sort()).toEqual(expected);
}

testReruns({
  "a fetch of new sessions, as a pack"(repo) {
    using colleague = withColleague(repo);
    for (const name of ["First", "Second"]) colleague.turn(name, `echo ${name} > app.txt`, "--new");
    colleague.json("push", "--all");
    repo.git("config", "fetch.unpackLimit", "1");
    return {
      args: ["fetch"],
      verify: expectStatuses("new", "new"),
      look: () => repo.json("-C", repo.home, "sessions", "--all-projects").sessions.length,
    };
  },
  "a fetch of an advanced and a diverged session, as loose objects"(repo) {
    using colleague = withColleague(repo);
    continuedBy(colleague, repo, "Advanced");
    continuedBy(colleague, repo, "Diverged");
    repo.turn("Ours", "echo ours > ours.txt");
    return { args: ["fetch"], verify: expectStatuses("forked", "updated") };
  },
  "a fetch of a session that was purged here"(repo) {
    using colleague = withColleague(repo);
    continuedBy(colleague, repo, SECRET);
    repo.json("purge", "--text", SECRET, "--yes");
    return {
      args: ["fetch"],
      verify: () => expect([repo.json("timeline").turns.length, holds(repo, SECRET)]).toEqual([2, false]),
      look: () => holds(repo, SECRET),
    };
  },
  "a push of a new and a diverged session"(repo) {
    using colleague = withColleague(repo);
    continuedBy(colleague, repo);
    repo.turn("Ours", "echo ours > ours.txt");
    repo.turn("New", "echo new > new.txt", "--new");
    return {
      args: ["push", "--all"],
      verify: expectStatuses("forked", "new"),
      // A git that is killed on the server leaves its locks, which no client can break.
      afterFault: () => repo.sh(`find ${REMOTE} -name '*.lock' -delete`),
      look: () => [refsOf(repo, REMOTE), repo.git(`--git-dir=${REMOTE}`, "fsck", "--strict", "--no-dangling")],
    };
  },
});
