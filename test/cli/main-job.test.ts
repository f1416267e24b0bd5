import { expect, test } from "bun:test";
import { HookSession } from "../support/agents/hooks";
import { sandbox } from "../support/sandbox";

test("two turns are recorded, shown by plain git, undone, redone and forked", () => {
  using repo = sandbox({ "greet.ts": "hello\n", "src/old.ts": "old\n" });
  const agent = new HookSession(repo);
  const session = agent.prompt("Shout the greeting");
  agent.write({ "greet.ts": "HELLO\n" });
  agent.stop();
  const afterFirst = repo.state();
  agent.prompt("Move the old file");
  agent.shell("mkdir lib; mv src/old.ts lib/new.ts; rmdir src");
  agent.stop();
  const afterSecond = repo.state();

  expect(repo.json("timeline").turns).toMatchObject([
    { number: 1, preview: "Shout the greeting", reverted: false, files: 1, additions: 1, deletions: 1 },
    { number: 2, preview: "Move the old file", reverted: false, files: 1, additions: 0, deletions: 0 },
  ]);
  const ref = `mendcode/sessions/${session}`;
  expect(repo.git("rev-parse", `${ref}:worktree`)).toBe(repo.gitTree());
  expect(repo.git("log", "--first-parent", "-p", ref, "--", "worktree")).toMatch(
    /Move the old file[\s\S]*lib\/new\.ts[\s\S]*Shout the greeting[\s\S]*\+HELLO/,
  );

  expect(repo.json("undo")).toMatchObject({
    prompt: "Move the old file",
    canRedo: true,
    files: { restored: ["src/old.ts"], removed: ["lib/new.ts"], skipped: [] },
  });
  expect(repo.state()).toEqual(afterFirst);
  repo.json("redo");
  expect(repo.state()).toEqual(afterSecond);

  const { directory } = repo.json("fork", "1", "--worktree");
  expect(repo.state(directory)).toEqual(afterFirst);
  expect(repo.state()).toEqual(afterSecond);
  expect(repo.json("status")).toMatchObject({ session, faults: [] });
  expect(repo.fsck()).toBe("");
});
