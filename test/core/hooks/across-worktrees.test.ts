import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { sandbox } from "../../support/sandbox";

function afterCd() {
  const repo = sandbox({ "a.txt": "a\n" });
  const cwd = `${repo.base}/linked`;
  repo.git("worktree", "add", "--quiet", cwd);
  repo.env.CLAUDE_PROJECT_DIR = repo.root;
  const agent = new HookSession(repo);
  agent.prompt("Wander");
  agent.startCall("Bash", { command: `cd ${cwd}` })("", { cwd });
  const work = (tool_name: string, tool_input: object, script: string) => {
    const fields = { cwd, tool_name, tool_input, tool_use_id: crypto.randomUUID() };
    agent.send("PreToolUse", fields);
    repo.ok(["sh", "-c", script], { cwd });
    agent.send("PostToolUse", fields);
  };
  return { repo, agent, cwd, work, [Symbol.dispose]: () => repo[Symbol.dispose]() };
}

test("after a cd into another worktree, each change is recorded where it lands", () => {
  using site = afterCd();
  const { repo, agent, cwd, work } = site;
  work("Bash", {}, "touch there.txt ../project/shell.txt");
  work("Write", { file_path: `${repo.root}/named.txt` }, "touch ../project/named.txt");
  agent.send("Stop", { cwd });
  expect(repo.json("undo")).toMatchObject({ complete: false, files: { removed: ["named.txt", "shell.txt"] } });
  expect(repo.json("-C", cwd, "undo")).toMatchObject({ complete: true, files: { removed: ["there.txt"] } });
});

test("a prompt after an interrupt ends the turn in both worktrees, and undo is whole if the other has no work", () => {
  using site = afterCd();
  const { repo, agent, cwd, work } = site;
  work("Bash", {}, "true");
  agent.send("UserPromptSubmit", { cwd, prompt: "Next", prompt_id: "next" });
  expect(repo.json("timeline").turns).toMatchObject([{ outcome: "interrupted" }]);
  expect(repo.json("-C", cwd, "status").running).toMatchObject({ turn: 2 });
  expect(repo.json("undo").complete).toBe(true);
});
