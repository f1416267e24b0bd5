import { expect, test } from "bun:test";
import { AGENTS } from "../../../core/agents/registry";
import { sandbox } from "../../support/sandbox";

const GEMINI = ".gemini/settings.json";
const TRACKED = {
  [GEMINI]: '{\n  "tools": { "core": ["a"] }\n}\n',
  ".codex/config.toml": 'model = "large"\n',
  ".cursor/hooks.json": '{ "version": 1, "hooks": {} }\n',
  ".mcp.json": '{ "mcpServers": {} }\n',
};

/** Agents are set up in a fork's worktree, a turn runs there, and the main checkout is left as it was. */
function forkThatRan(files: Record<string, string>, script: string) {
  const repo = sandbox({ "a.txt": "one\n", ...files });
  repo.turn("Earlier", "true");
  const before = repo.state();
  const { session, directory } = repo.json("fork", "--worktree");
  repo.json("init", "--agent", AGENTS.map(({ name }) => name).join(), "--mcp", "--yes");
  repo.json("-C", directory, "run", "--", "sh", "-ec", script);
  repo.json("init", "--remove", "--yes");
  expect(repo.state()).toEqual(before);
  return { repo, session, before };
}

test.each([
  ["its own files", {}],
  ["settings that the project tracks", TRACKED],
])("merge brings a fork's work, and not the set-up of agents in %s", (_, files) => {
  const { repo, session, before } = forkThatRan(files, "echo two >> a.txt");
  using _repo = repo;
  expect(repo.json("compare").sessions.at(-1)).toMatchObject({ session, files: 1, additions: 1 });
  repo.json("merge", session);
  expect(repo.state()).toEqual({ ...before, "a.txt": expect.stringContaining("one\ntwo\n") });
});

test("merge still brings what a turn changed in an agent's settings and folder", () => {
  const script = `sed 's/"a"/"b"/' ${GEMINI} > new; mv new ${GEMINI}; echo Be brief > .claude/CLAUDE.md`;
  const { repo, session } = forkThatRan(TRACKED, script);
  using _repo = repo;
  repo.json("merge", session);
  expect([JSON.parse(repo.read(GEMINI)).tools.core, repo.read(".claude/CLAUDE.md")]).toEqual([["b"], "Be brief\n"]);
});
