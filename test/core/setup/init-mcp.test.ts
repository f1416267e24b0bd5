import { expect, test } from "bun:test";
import { BINARY, sandbox } from "../../support/sandbox";

const ALL = ["--agent", "claude,codex,pi,opencode,gemini"];
const FILES = [".mcp.json", ".codex/config.toml", ".pi/mcp.json", ".opencode/opencode.json", ".gemini/settings.json"];

test("init --mcp registers the server out of git's sight, a fork's worktree gets it, and --remove leaves no trace", () => {
  using repo = sandbox({ "a.txt": "one\n" });
  const before = [repo.state(), repo.read(".git/info/exclude")];
  repo.json("init", ...ALL);
  expect(repo.exists(".mcp.json")).toBe(false);
  const changes = () => repo.json("init", "--mcp", ...ALL).agents.map(({ mcp }: { mcp: object }) => mcp);
  const expected = (changed: boolean) => FILES.map((file) => ({ file: `${repo.root}/${file}`, changed }));
  expect([changes(), changes()]).toEqual([expected(true), expected(false)]);
  repo.turn("Work", "true");
  const [{ directory }, { session }] = [1, 2].map(() => repo.json("fork", "--worktree"));
  for (const file of FILES) expect(repo.read(`${directory}/${file}`)).toContain(`"${BINARY}"`);
  expect(repo.git("status", "--short") + repo.git("-C", directory, "status", "--short")).toBe("");
  repo.json("session", "remove-worktree", session);
  repo.json("init", "--remove");
  expect([repo.state(), repo.read(".git/info/exclude")]).toEqual(before);
  expect(Object.keys(repo.state(directory))).toEqual(["a.txt"]);
});

test("the project's own servers stay, also when the files were edited in between", () => {
  const json = '{\n\t// Ours\n\t"mcpServers": { "db": { "command": "db" } }\n}';
  const files = { ".mcp.json": json, ".gemini/settings.json": json, ".codex/config.toml": '# Café\nmodel = "m"' };
  using repo = sandbox(files);
  repo.json("init", "--mcp", ...ALL);
  expect(Bun.TOML.parse(repo.read(".codex/config.toml"))).toMatchObject({
    model: "m",
    mcp_servers: { mendcode: { args: ["mcp"] } },
  });
  repo.json("init", "--remove");
  expect(repo.git("status", "--short", "--ignored")).toBe("");

  repo.json("init", ...ALL);
  repo.sh("echo >> .gemini/settings.json");
  repo.json("init", "--mcp", ...ALL);
  repo.sh("echo >> .mcp.json; echo '[tui]' >> .codex/config.toml");
  repo.json("init", "--remove");
  for (const file of [".mcp.json", ".gemini/settings.json"])
    expect(Bun.JSONC.parse(repo.read(file))).toEqual(Bun.JSONC.parse(json));
  expect(repo.read(".codex/config.toml")).toBe('# Café\nmodel = "m"\n[tui]\n');
});

test("a server that the user named mendcode is left alone, and a broken file stops only --mcp", () => {
  using repo = sandbox({
    ".mcp.json": '{"mcpServers":{"mendcode":{"command":"mendcode","args":["mcp"]}}}',
    ".pi/mcp.json": "{",
  });
  expect(repo.refusal("init", "--mcp", ...ALL).message).toContain(".pi/mcp.json was left as it is");
  expect(repo.exists(".claude")).toBe(false);
  repo.json("init", "--mcp", "--agent", "claude");
  repo.json("init", "--agent", "pi");
  repo.json("init", "--remove");
  expect(repo.git("status", "--short", "--ignored")).toBe("");
});
