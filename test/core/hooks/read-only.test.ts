import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { sandbox } from "../../support/sandbox";

const isDenied = (agent: HookSession, tool_name = "Bash") =>
  agent.send("PreToolUse", { tool_name, tool_use_id: "call" }).stdout.includes('"permissionDecision":"deny"');

test("a side question stays read-only when its parent takes another prompt before it is asked", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const [parent, asker, later] = [new HookSession(repo), new HookSession(repo), new HookSession(repo)];
  parent.prompt("Start");
  parent.stop();
  const { session } = repo.json("fork", "--read-only");
  parent.prompt("Go on");

  expect(asker.prompt("Why?")).toBe(session);
  later.prompt("Other work");
  expect([asker, parent, later].map((agent) => isDenied(agent))).toEqual([true, false, false]);
  expect(isDenied(asker, "mcp__files__save")).toBe(true);
});

test("a read-only worktree denies an agent whose prompt was never recorded, and refuses `run`", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.turn("Start", { "a.txt": "A\n" });
  const { directory } = repo.json("fork", "--read-only", "--worktree");

  expect(isDenied(new HookSession(repo, directory))).toBe(true);
  expect(repo.refusal("-C", directory, "run", "--", "touch", "b.txt").message).toContain("read-only");
});
