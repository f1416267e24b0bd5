/** The first command that meets what format 1 stored moves its local state out of the refs. */
import { expect } from "bun:test";
import { Fixture } from "../compatibility/fixture";
import { endState, listed } from "../support/faults/end-state";
import { type Job, testReruns } from "../support/faults/rerun";
import type { Sandbox } from "../support/sandbox";

/** Every file of the local state, with its content, and the ids of the safety copies. */
function localState(repo: Sandbox) {
  const folder = repo.sh('find . "$HOME" -name mendcode-local -type d | head -1').trim();
  const files = Object.entries(repo.state(`${repo.sh(`realpath ${folder}`).trim()}/state`));
  // A commit that closes an open restore has the time of its making.
  const steady = (entry: string) => entry.replace(/"commit":"\w+"/, "");
  return {
    files: files.flatMap(([path, entry]) => (entry.startsWith("folder") ? [] : `${path} ${steady(entry)}`)).sort(),
    copies: repo.json("recover").copies.map(({ id, files }) => ({ id, files })),
  };
}

function migrating(repo: Sandbox): Job {
  return {
    args: ["sessions"],
    verify() {
      expect(endState(repo).refs.join()).not.toContain("refs/mendcode/local");
      expect(listed(repo).filter(({ current }) => current)).toHaveLength(1);
    },
    look: () => localState(repo),
  };
}

testReruns(
  { "local-state": migrating, queue: migrating, "plain-folder": migrating, "restore-part-way": migrating },
  { create: (name) => new Fixture(name), killsAtEveryWrite: true },
);
