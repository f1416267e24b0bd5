import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, Sandbox } from "../../support/sandbox";

const SCAFFOLD = "echo app > app.txt; git init -q; git add -A; git commit -qm Scaffold";

test("when an agent's turn runs git init, the session moves into the new repository and can be undone", () => {
  using folder = new Sandbox();
  folder.json("init", "--agent", "claude");
  const start = folder.state();
  const agent = new HookSession(folder);
  const session = agent.prompt("Write a plan");
  agent.write({ "plan.md": "plan\n" });
  agent.stop();
  agent.prompt("Scaffold it");
  agent.shell("echo app > app.txt; git init -q");
  agent.stop();

  expect(folder.git("log", "--format=%s", `mendcode/sessions/${session}`)).toBe(
    "Scaffold it\nWrite a plan\nStart of session",
  );
  expect(folder.git("status", "--porcelain")).toBe("?? app.txt\n?? plan.md");
  expect(folder.sh("ls ~/.local/share/mendcode/repositories")).toBe("");
  expect(folder.json("status")).toMatchObject({ session, turns: 2, faults: [] });
  folder.json("undo", "1");
  expect(folder.state()).toEqual(start);
  expect(folder.fsck()).toBe("");
});

test.each([
  ["ends", SCAFFOLD],
  ["is still running", `${SCAFFOLD}; ${BINARY} status`],
  ["makes a SHA-256 repository", "echo app > app.txt; git init -q --object-format=sha256"],
])("a command that runs git init and %s is recorded whole", (_, script) => {
  using folder = new Sandbox();
  folder.turn("Scaffold", script);
  expect(folder.json("undo").files.removed).toEqual(["app.txt"]);
  expect(folder.json("doctor").problems).toEqual([]);
});

test("a worktree that was forked before git init keeps working", () => {
  using folder = new Sandbox();
  folder.turn("Plan", { "plan.md": "plan\n" });
  const { directory } = folder.json("fork", "--worktree");
  folder.turn("Scaffold", SCAFFOLD);
  folder.turn("Go on", { "app.txt": "more\n" });
  expect(folder.json("timeline").turns).toHaveLength(3);
  expect(folder.json("-C", directory, "undo").files.removed).toEqual(["plan.md"]);
});
