import { expect, test } from "bun:test";
import { call, say } from "../support/agents/model-server";
import { spoken } from "../support/scenarios/recording";
import { Claude, shell } from "./claude";

test("two turns of Claude Code are listed, shown by plain git, undone, redone and forked", async () => {
  await using claude = new Claude({ "greet.txt": "hello\n", "src/old.txt": "old\n" });
  const { repo } = claude;
  const start = repo.state();
  const file_path = `${repo.root}/greet.txt`;
  await claude.ask(
    "Shout the greeting",
    call("Read", { file_path }),
    call("Edit", { file_path, old_string: "hello", new_string: "HELLO" }),
    shell("echo shouted > notes.txt"),
    say("It is loud now."),
  );
  const afterFirst = repo.state();
  await claude.ask(
    "Move the old file",
    shell("mkdir lib && mv src/old.txt lib/new.txt && rmdir src && chmod +x greet.txt"),
    claude.write("lib/index.txt", "index\n"),
  );
  const afterSecond = repo.state();

  const { session, turns } = repo.json("timeline");
  expect(turns).toMatchObject([
    { number: 1, preview: "Shout the greeting", outcome: "completed", files: 2, additions: 2, deletions: 1 },
    { number: 2, preview: "Move the old file", outcome: "completed", files: 3 },
  ]);
  expect(spoken(repo, "1")).toEqual([
    "user_message: Shout the greeting",
    "tool: Read",
    "tool: Edit",
    "tool: Bash",
    "agent_message: It is loud now.",
  ]);
  const ref = `mendcode/sessions/${session}`;
  expect(repo.git("rev-parse", `${ref}:worktree`)).toBe(repo.gitTree());
  expect(repo.git("log", "--first-parent", "-p", ref, "--", "worktree")).toMatch(
    /Move the old file.*\+index.*lib\/new\.txt.*Shout the greeting.*-hello\n\+HELLO.*\+shouted/s,
  );

  expect(repo.json("undo").prompt).toBe("Move the old file");
  expect(repo.state()).toEqual(afterFirst);
  repo.json("undo");
  expect(repo.state()).toEqual(start);
  repo.json("redo", "--all");
  expect(repo.state()).toEqual(afterSecond);

  const fork = repo.json("fork", "1", "--worktree");
  // The hooks' settings are ignored by git, and stay in the main checkout.
  const atTurnOne = Object.entries(afterFirst).filter(([path]) => !path.startsWith(".claude"));
  expect(Object.entries(repo.state(fork.directory))).toEqual(expect.arrayContaining(atTurnOne));
  expect(repo.exists(`${fork.directory}/lib`)).toBe(false);

  claude.startOver(fork.directory);
  await claude.ask("Try another way", claude.write("other.txt", "other\n"));
  expect(repo.json("-C", fork.directory, "timeline")).toMatchObject({
    session: fork.session,
    turns: [{ preview: "Shout the greeting" }, { preview: "Try another way", files: 1 }],
  });
  expect(repo.state()).toEqual(afterSecond);
  expect(repo.json("status")).toMatchObject({ session, turns: 2, faults: [] });
  expect(repo.fsck()).toBe("");
});

test("each writing call has a snapshot, so part of a turn can be undone", async () => {
  await using claude = new Claude();
  const { repo } = claude;
  let afterFirstCall = {};
  await claude.ask(
    "Write three files",
    claude.write("one.txt", "1\n"),
    () => {
      afterFirstCall = repo.state();
      return shell("echo 2 > two.txt; echo more >> one.txt; exit 3");
    },
    claude.write("three.txt", "3\n"),
  );
  const whole = repo.state();

  expect(repo.json("undo", "--part", "3").files).toMatchObject({ removed: ["three.txt"], restored: [] });
  expect(repo.json("undo", "1", "--part", "2").files).toMatchObject({ removed: ["two.txt"], restored: ["one.txt"] });
  expect(repo.state()).toEqual(afterFirstCall);
  repo.json("redo", "--all");
  expect(repo.state()).toEqual(whole);
});

test("a file that the user saves while the model is thinking survives undo", async () => {
  await using claude = new Claude();
  const { repo } = claude;
  await claude.ask("Write a file", shell("echo 1 > agent.txt"), () => {
    repo.write({ "mine.txt": "mine\n" });
    return say("Written.");
  });

  expect(repo.json("undo").files.skipped).toMatchObject([{ path: "mine.txt" }]);
  expect(repo.read("mine.txt")).toBe("mine\n");
  expect(repo.exists("agent.txt")).toBe(false);
});

test("Claude Code started in a subfolder is recorded in the whole project", async () => {
  await using claude = new Claude({ "src/a.txt": "a\n" });
  claude.startOver(`${claude.repo.root}/src`);
  await claude.ask("Add a file", claude.write("b.txt", "b\n"));

  expect(claude.repo.json("undo").files.removed).toEqual(["src/b.txt"]);
});

test("the matcher that init writes starts the hook for writing tools only", async () => {
  await using claude = new Claude();
  const { repo } = claude;
  const settings = JSON.parse(repo.read(".claude/settings.local.json"));
  settings.hooks.PostToolUse[0].hooks.push({ type: "command", command: `cat >> ${repo.base}/payloads` });
  repo.write({ ".claude/settings.local.json": JSON.stringify(settings) });
  await claude.ask(
    "Read, then write",
    call("Read", { file_path: `${repo.root}/greet.txt` }),
    claude.write("new.txt", "new\n"),
    shell("touch made.txt"),
  );

  expect(repo.read("../payloads").match(/(?<="tool_name":")\w+/g)).toEqual(["Write", "Bash"]);
  expect(spoken(repo)).toContain("tool: Read");
});
