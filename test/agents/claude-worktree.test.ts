import { expect, test } from "bun:test";
import { call } from "../support/agents/model-server";
import { Claude, shell } from "./claude";

const WORKTREE = ".claude/worktrees/feat";
const enter = call("EnterWorktree", { name: "feat" });

test("work after EnterWorktree is undone there, and each side names the other until both are undone", async () => {
  await using claude = new Claude();
  const { repo } = claude;
  const there = (...args: string[]) => repo.json("-C", WORKTREE, ...args);
  const userEditsMain = () => {
    repo.write({ "mine.txt": "mine\n" });
    return shell("echo more >> greet.txt");
  };
  await claude.ask(
    "Move over",
    claude.write("before.txt", "x\n"),
    enter,
    claude.write(`${WORKTREE}/new.txt`, "x\n"),
    userEditsMain,
  );
  const turn = { preview: "Move over", outcome: "completed" };
  expect([repo.json("timeline").turns, there("timeline").turns]).toMatchObject([[turn], [turn]]);
  expect(there("undo", "--dry-run").complete).toBe(false);

  claude.resume("-s", there("status").session);
  await claude.ask(
    "Come back",
    shell("touch second.txt"),
    call("ExitWorktree", { action: "keep" }),
    shell("touch back.txt"),
  );
  expect(claude.sent()).toContain("Move over");
  expect(repo.json("timeline").turns.at(-1)).toMatchObject({ preview: "Come back", outcome: "completed" });

  const inMain = repo.json("undo", "1");
  expect(inMain).toMatchObject({ complete: false, files: { removed: ["back.txt", "before.txt"], restored: [] } });
  expect(inMain.notes.join()).toContain(`undo 1 -s ${there("status").session}`);
  expect(there("undo", "1")).toMatchObject({
    complete: true,
    files: { removed: ["new.txt", "second.txt"], restored: ["greet.txt"] },
  });
  expect([repo.git("-C", WORKTREE, "status", "--short"), repo.read("mine.txt")]).toEqual(["", "mine\n"]);
  expect(repo.json("status").faults).toEqual([]);
});

test("a turn that enters a worktree and removes it goes on in the first session", async () => {
  await using claude = new Claude();
  const { repo } = claude;
  const leave = () => {
    repo.write({ "mine.txt": "mine\n" });
    return call("ExitWorktree", { action: "remove" });
  };
  await claude.ask("There and back", enter, leave, shell("touch back.txt"));
  expect(repo.exists(WORKTREE)).toBe(false);
  expect(repo.json("undo")).toMatchObject({ complete: true, files: { removed: ["back.txt"], restored: [] } });
  expect(repo.json("status").faults).toEqual([]);

  claude.resume();
  await claude.ask("Again");
  expect(claude.sent()).not.toContain("There and back");
});
