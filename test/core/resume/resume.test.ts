import { expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, type Sandbox, sandbox } from "../../support/sandbox";

function recorded(repo: Sandbox, ...prompts: string[]): string {
  const agent = new HookSession(repo);
  return prompts.reduce((_, prompt) => {
    const session = agent.prompt(prompt);
    agent.write({ [`${prompt}.txt`]: "new\n" });
    agent.stop(`Did ${prompt}`);
    return session;
  }, "");
}

test("resume starts the agent where the session lives, with the extra arguments, and passes on its exit status", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  recorded(repo, "one", "two");
  const { session, directory } = repo.json("fork", "1", "--worktree");
  repo.write({ "../bin/claude": '#!/bin/sh\necho "$(pwd) $*"; exit 7\n' });
  chmodSync(`${repo.base}/bin/claude`, 0o755);
  const { exitCode, stdout } = repo.exec([BINARY, "resume", session, "--", "--model", "other"], {
    env: { PATH: `${repo.base}/bin` },
  });
  expect(exitCode).toBe(7);
  expect(stdout).toMatch(new RegExp(`^${directory} --resume [\\da-f-]{36} --model other\\n$`));
});

test("resume refuses a running turn, an unknown agent, and a session that no agent has worked in", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.turn("By hand", "echo b > b.txt");
  expect(repo.refusal("resume").hint).toContain("--agent");
  expect(repo.refusal("resume", "--agent", "nobody").code).toBe("invalid_input");
  repo.json("turn", "begin", "-m", "At work");
  expect(repo.refusal("resume", "--agent", "claude").code).toBe("busy");
});

test("moving a session reports the turns that its digest holds, those left out, and its tokens", () => {
  using repo = sandbox({ ".mendcode.yaml": "handoffTokenCap: 250\n" });
  for (const number of [1, 2, 3, 4]) repo.turn(`Step ${number} ${"word ".repeat(40)}`, { [`${number}.txt`]: "new\n" });
  const { turns, omitted, tokens } = repo.json("resume", "--agent", "claude").handover;
  expect(turns + omitted).toBe(4);
  expect(omitted).toBeWithin(1, 4);
  expect(tokens).toBeWithin(100, 251);
  repo.write({ ".mendcode.yaml": "handoffTokenCap: 0\n" });
  expect(repo.json("resume", "--agent", "claude").handover).toEqual({ turns: 0, omitted: 4, tokens: 0 });
});

test("handoff makes a child that knows its parent by a digest alone, keeps the goal as its draft, and sends nothing", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const parent = recorded(repo, "one", "two");
  const files = repo.state();
  const made = repo.json("handoff", "Now write the tests");
  expect(made).toMatchObject({ parent, draft: "Now write the tests", turns: 2, omitted: 0 });
  expect(repo.state()).toEqual(files);
  expect(repo.json("status")).toMatchObject({ session: made.session, turns: 2, running: null });
  expect(repo.json("resume")).toMatchObject({ rebuilt: false, draft: "Now write the tests", handover: { turns: 2 } });

  const agent = new HookSession(repo);
  expect(agent.prompt("Now write the tests")).toBe(made.session);
  expect(agent.answer.hookSpecificOutput?.additionalContext).toContain("Did two");
  agent.stop();
  expect(repo.json("resume").draft).toBeUndefined();
  expect(repo.refusal("handoff", " ").code).toBe("invalid_input");
});

test("a session that was fetched into another clone resumes there, with no log and no local state", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const session = recorded(repo, "one", "two");
  repo.json("undo");
  const refspecs = ["sessions", "journal"].map((kind) => `refs/mendcode/${kind}/*:refs/mendcode/${kind}/*`);
  repo.git("clone", "--quiet", "--no-local", ".", "../clone");
  repo.git("-C", "../clone", "fetch", "--quiet", "origin", ...refspecs);
  repo.sh("rm ~/*.jsonl");

  const { nativeId, directory, rebuilt } = repo.json("-C", "../clone", "resume", session);
  expect({ directory, rebuilt }).toEqual({ directory: `${repo.base}/clone`, rebuilt: true });
  const log = repo.sh(`cat ~/.claude/projects/*/${nativeId}.jsonl`);
  expect(log).toContain("Did one");
  expect(log).not.toContain("Did two");
});
