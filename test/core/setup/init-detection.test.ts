import { expect, test } from "bun:test";
import { AGENTS } from "../../../core/agents/registry";
import { BINARY, type Sandbox, sandbox } from "../../support/sandbox";

const ALL = AGENTS.map(({ program }) => program);

/** Runs `init` with just these agents' commands on PATH. */
function initWith(repo: Sandbox, programs: string[], ...flags: string[]) {
  repo.sh(`mkdir -p ../bin; for name in ${programs.join(" ")}; do touch ../bin/$name; chmod +x ../bin/$name; done`);
  return JSON.parse(repo.ok([BINARY, "init", "--json", ...flags], { env: { PATH: `${repo.base}/bin` } }));
}

test("init names the project's folder, wherever in it you are, and the files within that", () => {
  using repo = sandbox({ "src/a.txt": "a\n" });
  const { stdout, stderr } = repo.run("-C", "src", "init", "--agent", "claude");
  expect(stderr).toStartWith(`Project: ${repo.root}\nClaude Code:\n  .claude/settings.local.json   hooks\n`);
  expect(stdout).toBe("Claude Code: hooks added to .claude/settings.local.json\n");
  repo.sh("mkdir ../plain");
  expect(repo.run("-C", "../plain", "init", "--dry-run").stdout).toContain("/plain (no git repository");
});

test("init sets up the agents that are on PATH, and --dry-run only says what it would write", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const before = repo.state();
  const planned = initWith(repo, ["codex", "pi"], "--dry-run").agents;
  expect(planned).toMatchObject([{ agent: "codex" }, { agent: "pi" }]);
  expect(repo.state()).toEqual(before);

  expect(initWith(repo, ["codex", "pi"]).agents).toMatchObject([
    { agent: "codex", changed: true },
    { agent: "pi", changed: true },
  ]);
  for (const { files } of planned) expect(repo.exists(files[0].file)).toBe(true);
  expect(repo.exists(".claude")).toBe(false);
});

test("all agents stay out of git status and of snapshots in every worktree, and --remove leaves nothing", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.git("worktree", "add", "--quiet", "../linked");
  const roots = [repo.root, `${repo.base}/linked`];
  const before = roots.map((root) => repo.state(root));
  initWith(repo, ALL);
  const { session } = repo.turn("Edit", "true");
  const fork = repo.json("fork", "--worktree").directory;

  for (const root of [...roots, fork]) {
    expect(repo.git("-C", root, "status", "--porcelain")).toBe("");
    const states = repo.json("-C", root, "status").agents.map(({ state }: { state: string }) => state);
    expect(states).toEqual(ALL.map(() => expect.stringMatching(/^(recording|needs_approval)$/)));
  }
  expect(repo.git("ls-tree", "-r", "--name-only", `mendcode/sessions/${session}:worktree`)).toBe("a.txt");
  repo.json("-C", fork, "session", "remove-worktree");
  expect(repo.exists(fork)).toBe(false);
  repo.json("init", "--remove");
  expect(roots.map((root) => repo.state(root))).toEqual(before);
});
