/** Long deletions work without the hooks' lock, so other commands can change history under them. */
import { expect, test } from "bun:test";
import { BINARY, type Sandbox, sandbox } from "../../support/sandbox";
import { expectSound, isStored, SECRET } from "../../support/scenarios/purge";
import { Team } from "../../support/scenarios/team";

/** The variables with which `script` runs just before the first git command that has `word` among its arguments. */
function beforeGit(repo: Sandbox, word: string, script: string): { PATH: string } {
  const meanwhile = `(export PATH='${process.env.PATH}'; unset GIT_DIR; cd ${repo.root}; ${script}) </dev/null >&2`;
  repo.write({
    "../bin/git": `#!/bin/sh
      case "$*" in *${word}*) mkdir ${repo.base}/once 2>/dev/null && { ${meanwhile} && touch ${repo.base}/done; };; esac
      exec ${Bun.which("git")} "$@"`,
  });
  repo.sh("chmod +x ../bin/git");
  return { PATH: `${repo.base}/bin:${process.env.PATH}` };
}

/** Runs mendcode with `script` in the middle of it. Both have to succeed. */
function interrupted(repo: Sandbox, args: string[], word: string, script: string): void {
  repo.ok([BINARY, ...args], { env: beforeGit(repo, word, script) });
  expect(repo.exists("../done")).toBe(true);
}

test.each([
  ["the same session", ""],
  ["a new session", "--new"],
])("a turn of %s that is recorded while purge searches is purged too, and can be undone", (_, flag) => {
  using repo = sandbox({ "app.txt": "one\n" });
  repo.turn(`Use ${SECRET}`, { "app.txt": "two\n" });
  const turn = `${BINARY} run ${flag} -m 'Again ${SECRET}' -- sh -c 'echo three > app.txt'`;
  // The walk from a list of commits is the check of the rewritten sessions, so the search has passed them by then.
  interrupted(repo, ["purge", "--text", SECRET, "--yes"], "allow-any?--stdin", turn);
  expect(isStored(repo, SECRET)).toBe(false);
  expect(repo.json("undo").prompt).toMatch(/^Again /);
  expect(repo.read("app.txt")).toBe("two\n");
  expectSound(repo);
});

test("a session that is fetched again while gc deletes its objects is whole", () => {
  using team = new Team();
  const { desktop } = team;
  const session = team.start();
  desktop.turn("Stays", "true", "--new");
  desktop.json("gc");
  desktop.json("session", "delete", session, "--yes");
  interrupted(desktop, ["gc"], "pack-objects", `${BINARY} fetch --deleted 2>../remarks`);
  expect(desktop.read("../remarks")).not.toContain("warning");
  expect(desktop.ok([BINARY, "diff", "1", "-s", session])).toContain("+first");
  expectSound(desktop);
});

test("a session that is imported again while gc deletes its objects is whole", () => {
  using repo = sandbox();
  const { session } = repo.turn("Exported", "true");
  repo.json("export", "-o", "../session.json");
  repo.json("session", "delete", session, "--yes");
  const imported = repo.json("import", "../session.json").sessions[0].id;
  repo.turn("Stays", "true", "--new");
  repo.json("gc");
  repo.json("session", "delete", imported, "--yes");
  interrupted(repo, ["gc"], "pack-objects", `${BINARY} import ../session.json`);
  const { id } = repo.json("sessions").sessions.find(({ title }) => title === "Exported");
  expect(repo.json("show", "1", "-s", id).items[0].text).toBe("Exported");
  expectSound(repo);
});

test("a gc that git gets in the way of leaves no problem, and the next one frees what was replaced", () => {
  using repo = sandbox({ "app.txt": "one\n" });
  repo.turn("Work", { "app.txt": "two\n" });
  const env = beforeGit(repo, "cat-file", "touch .git/index.lock");
  expect(repo.exec([BINARY, "gc"], { env }).stderr).toContain("at work");
  repo.write({ ".git/index.lock": null });
  expectSound(repo);
  repo.json("gc");
  expect(repo.git("fsck", "--unreachable", "--no-progress")).toBe("");
});
