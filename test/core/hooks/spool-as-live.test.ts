/** Each story is told twice, with the lock free and with it held throughout. History and undo must come out the same. */
import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { type Sandbox, sandbox } from "../../support/sandbox";
import { holdLock } from "../../support/scenarios/held-lock";

const FILES = { "a.txt": "1\n2\n3\n4\n5\n6\n7\n", "b.txt": "b\n", ".gitignore": "dist\n", "dist/app.js": "built\n" };

const STORIES: Record<string, (repo: Sandbox, agent: HookSession) => void> = {
  "two turns, with hand edits between calls and between turns"(repo, agent) {
    agent.prompt("One");
    agent.write({ "new/c.txt": "c\n" });
    repo.write({ "mine.txt": "mine\n" });
    agent.shell("rm b.txt; echo 8 >> a.txt");
    agent.stop("First.");
    repo.write({ "later.txt": "later\n" });
    agent.prompt("Two, with password=hunter2hunter2");
    agent.shell("mv dist/app.js app.js; echo d > d.txt");
    agent.stop("Second.");
  },
  "two sessions whose calls overlap"(repo, agent) {
    const other = new HookSession(repo);
    agent.prompt("Shell");
    other.prompt("Write");
    const end = agent.startCall("Bash", { command: "work" });
    other.write({ "b.txt": "other\n" });
    repo.write({ "a.txt": "shell\n" });
    end();
    other.stop();
    agent.stop();
  },
  "an interrupted turn, and an agent that is interrupted inside a call"(repo, agent) {
    const other = new HookSession(repo);
    other.prompt("Cut off");
    other.startCall("Bash", { command: "sleep" });
    other.interrupt();
    agent.prompt("Interrupted");
    agent.shell("echo one > b.txt");
    agent.interrupt();
    agent.prompt("Next");
    agent.shell("echo two > c.txt");
    agent.stop();
  },
  "a merge of a colleague's work, then a commit"(repo, agent) {
    repo.sh("git checkout -qb theirs; echo t > theirs.txt; git add -A; git commit -qm Theirs; git checkout -q main");
    agent.prompt("Merge");
    agent.shell("git merge -q theirs; echo own > b.txt");
    agent.stop();
    agent.prompt("Commit");
    agent.shell("echo c > c.txt; git add -A; git commit -qm Own");
    agent.stop();
  },
  "a hand edit while a call waits for permission"(repo, agent) {
    agent.prompt("Ask");
    const end = agent.startCall("Bash", { command: "work" });
    repo.write({ "b.txt": "mine\n" });
    Bun.sleepSync(1100);
    const startedAt = Date.now();
    repo.write({ "made.txt": "agent\n" });
    end("", { duration_ms: Date.now() - startedAt + 1 });
    // The file's time is now that of a later moment, and must not count.
    repo.sh("touch made.txt b.txt");
    agent.stop();
  },
  "git prunes all that no ref holds, staged files and packs included"(repo, agent) {
    repo.sh("echo packed > packed.txt; git add packed.txt; git gc -q; echo loose > loose.txt; git add loose.txt");
    agent.prompt("Remove");
    agent.shell("git rm -qf packed.txt loose.txt; echo new > b.txt");
    repo.git("gc", "--quiet", "--prune=now");
    agent.stop();
  },
};

/** What each session shows, and the files after each of its turns is undone. */
function outcomeOf(repo: Sandbox) {
  const sessions = repo.json("sessions").sessions.toSorted((a, b) => a.title.localeCompare(b.title));
  const shown = sessions.map(({ id }) =>
    repo.json("timeline", "-s", id).turns.map(({ number, outcome }) => {
      const { items, changes } = repo.json("show", String(number), "-s", id);
      return { outcome, changes, items: items.map(({ kind, text, tool }) => ({ kind, text, tool: tool?.name })) };
    }),
  );
  const undone = sessions.flatMap(({ id }, at) =>
    shown[at].map(() => {
      const { complete, files } = repo.json("undo", "-s", id, "--keep-unknown");
      return { complete, files, state: repo.state() };
    }),
  );
  return { shown, undone, faults: repo.json("status").faults, fsck: repo.fsck() };
}

test.each(Object.keys(STORIES))("%s", async (name) => {
  using free = sandbox(FILES);
  STORIES[name](free, new HookSession(free));
  const expected = outcomeOf(free);
  expect(expected.undone.flatMap(({ files }) => [...files.restored, ...files.removed])).not.toEqual([]);

  using held = sandbox(FILES);
  using lock = holdLock(held);
  STORIES[name](held, new HookSession(held));
  expect(held.json("sessions").sessions).toEqual([]);
  await lock.release();
  expect(outcomeOf(held)).toEqual({ ...expected, faults: [], fsck: "" });
});
