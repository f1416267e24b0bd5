/** A plain folder that has become a repository keeps a copy of its history, for the day that `.git` is deleted. */
import { expect } from "bun:test";
import { ClaudeLog } from "../support/agents/logs";
import { contentOf, listed, problemsOf, storedPaths } from "../support/faults/end-state";
import { holds } from "../support/faults/projects";
import { testReruns } from "../support/faults/rerun";
import type { Sandbox } from "../support/sandbox";
import { SECRET } from "../support/scenarios/purge";
import { addLooseFolders } from "../support/system/loose-folders";

/** Returns the standby's git directory. */
function formerlyPlain(repo: Sandbox): string {
  repo.turn(`Use ${SECRET}`, { "app.txt": "one\n" });
  const { gitDir } = repo.json("status");
  repo.sh("git init -q");
  return gitDir;
}

function withoutDotGit(repo: Sandbox, standby: string) {
  repo.sh("mv .git ../gone");
  try {
    return {
      hasSecret: holds(repo, SECRET, standby),
      problems: problemsOf(repo),
      sessions: listed(repo).map((session) => contentOf(repo, session)),
    };
  } finally {
    repo.sh("mv ../gone .git");
  }
}

testReruns({
  "the first command after git init"(repo) {
    const standby = formerlyPlain(repo);
    // As in a long history, so that the deletion of the standby's local stores has many steps.
    for (const store of storedPaths(repo).filter((path) => /^home\/.*\/(objects|blobs)$/.test(path)))
      addLooseFolders(`${repo.base}/${store}`);
    return {
      args: ["session", "pin"],
      verify: () => expect(repo.git("for-each-ref", "refs/mendcode/journal")).not.toBe(""),
      look: () => withoutDotGit(repo, standby),
    };
  },
  "an import that reaches the standby"(repo) {
    const standby = formerlyPlain(repo);
    repo.json("status");
    repo.write({ "../log.jsonl": new ClaudeLog().user("Imported").text });
    return {
      args: ["import", "../log.jsonl"],
      verify: () => expect(holds(repo, "Imported", standby)).toBe(true),
      look: () => withoutDotGit(repo, standby),
    };
  },
  "a purge that reaches the standby"(repo) {
    const standby = formerlyPlain(repo);
    repo.json("gc");
    expect(holds(repo, SECRET, standby)).toBe(true);
    return {
      args: ["purge", "--text", SECRET, "--yes"],
      verify: () => expect(holds(repo, SECRET, standby)).toBe(false),
      look: () => withoutDotGit(repo, standby),
    };
  },
});
