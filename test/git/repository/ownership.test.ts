import { describe, expect, test } from "bun:test";
import { statSync } from "node:fs";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, type Sandbox, sandbox } from "../../support/sandbox";
import { lacksRoot } from "../../support/system/users";

const OWNER = 54321;

/** A project of another user's, which root's git is told to trust. */
function othersProject(): Sandbox {
  const repo = sandbox({ "a.txt": "a\n" });
  repo.git("config", "--global", "safe.directory", "*");
  repo.sh(`git init -q --bare ../remote.git; git remote add origin ../remote.git; chown -R ${OWNER}:${OWNER} ..`);
  return repo;
}

/** The agent's log and what the turns' own commands make are root's, and none of our business. */
function rootsFiles(repo: Sandbox): string {
  return repo.sh("find . ../home ../fork -user 0 ! -name by-root ! -path '../home/*.jsonl' 2>/dev/null || true");
}

describe.skipIf(lacksRoot())("root in another user's project", () => {
  test.each([[[]], [["--private"]]])("leaves nothing of its own, whatever it runs (init %j)", (flags) => {
    using repo = othersProject();
    const mendcode = (...args: string[]) => {
      repo.ok([BINARY, ...args]);
      expect(rootsFiles(repo), args.join(" ")).toBe("");
    };
    mendcode("init", "--yes", "--agent", "claude", ...flags);
    const agent = new HookSession(repo);
    const session = agent.prompt("Edit");
    agent.shell("echo hunter2-hunter2 >> a.txt");
    agent.stop();
    expect(rootsFiles(repo)).toBe("");
    mendcode("run", "--", "sh", "-c", "echo new > by-root; rm a.txt");
    mendcode("undo");
    mendcode("redo");
    mendcode("search", "Edit");
    mendcode("export", session, "-o", "session.json");
    mendcode("import", "session.json");
    mendcode("fork", "-s", session, "--worktree", "../fork");
    mendcode("push", "origin", session);
    mendcode("fetch");
    mendcode("purge", "--text", "hunter2-hunter2", "--yes");
    mendcode("gc");
    mendcode("doctor", "--fix");
  });

  test("leaves root's own files as they are", () => {
    using repo = othersProject();
    repo.sh("echo mine > by-root; echo mine > .git/by-root; sleep 2.1");
    repo.turn("Edit", "echo more >> a.txt");
    repo.json("gc");
    expect(["by-root", ".git/by-root"].map((path) => statSync(`${repo.root}/${path}`).uid)).toEqual([0, 0]);
  });
});

test.skipIf(lacksRoot())("push says so if git does not trust another user's project", () => {
  using repo = othersProject();
  repo.turn("Work", "true");
  repo.git("config", "--global", "--unset", "safe.directory");
  expect(repo.refusal("push").message).toContain("dubious ownership");
});
