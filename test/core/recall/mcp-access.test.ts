import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { agentProcess, connect } from "../../support/agents/mcp";
import { BINARY, sandbox } from "../../support/sandbox";

const UNKNOWN = "cannot tell which session is yours";

test("the server finds a session that begins after it, follows the agent to its next, and else refuses", async () => {
  using repo = sandbox({ "a.txt": "one\n" });
  repo.turn("Earlier work", "true");
  await using mcp = await connect(repo);
  await expect(mcp.seen()).rejects.toThrow(UNKNOWN);
  const agent = new HookSession(repo);
  const first = agent.prompt("Begin");
  expect(await mcp.seen()).toEqual({ [first]: "own" });
  agent.interrupt();
  const second = new HookSession(repo).prompt("Begin again");
  expect(await mcp.seen()).toEqual({ [second]: "own" });
  new HookSession(repo).prompt("A second conversation in the same process");
  await expect(mcp.seen()).rejects.toThrow(UNKNOWN);
});

test("two agents in one worktree each get their own session, and one started by the other is granted nothing", async () => {
  using repo = sandbox({ "a.txt": "one\n" });
  const closed = repo.turn("Closed", "true").session;
  const outer = new HookSession(repo).prompt("Outer");
  await using inner = await connect(repo, agentProcess(repo, new HookSession(repo), `Read @thread:${closed}`));
  await using mcp = await connect(repo);
  expect([await mcp.seen(), await inner.seen()]).toEqual([
    { [outer]: "own" },
    { [repo.json("status").session]: "own" },
  ]);
  expect(repo.json("status").session).not.toBe(outer);
});

test("a process that names its conversation with each call gets that one, and none if it is not recorded", async () => {
  using repo = sandbox({ "a.txt": "one\n" });
  const prompt = (session_id: string) => {
    const payload = {
      hook_event_name: "UserPromptSubmit",
      session_id,
      cwd: repo.root,
      prompt: `Work of ${session_id}`,
    };
    repo.ok([BINARY, "hook", "codex"], { stdin: JSON.stringify(payload) });
  };
  await using mcp = await connect(repo);
  const listed = async (threadId: string) =>
    JSON.stringify(await mcp.client.callTool({ name: "list_sessions", arguments: {}, _meta: { threadId } }));
  prompt("one");
  expect(await listed("two")).toContain(UNKNOWN);
  prompt("two");
  for (const thread of ["one", "two"])
    expect((await listed(thread)).match(/Work of \w+/g)).toEqual([`Work of ${thread}`]);
});

test("no tool tells a closed session from an absent one, or shows anything of it", async () => {
  using repo = sandbox({ "a.txt": "one\n" });
  const closed = repo.turn("zanzibar", { "a.txt": "two\n" }).session;
  const own = repo.json("session", "new").session;
  await using mcp = await connect(repo, [BINARY, "mcp", "--session", own]);
  const input = { query: "zanzibar", text: "x", version: 0, title: "x" };
  const tools = (await mcp.client.listTools()).tools.filter(({ inputSchema }) => inputSchema.properties?.session);
  expect(tools).toHaveLength(8);
  for (const { name } of tools) {
    const refusal = await mcp.call(name, { ...input, session: closed });
    expect(refusal.error.code).toBe("not_found");
    expect(await mcp.call(name, { ...input, session: "absent" })).toEqual(refusal);
  }
  expect(await mcp.call("search_history", input)).toEqual({ hits: [] });
  expect((await mcp.call("blame", { file: "a.txt" })).ranges).toEqual([{ first: 1, last: 1, turn: null }]);
});

test("an agent sees and changes its forks, and reads the rest of the project only by the user's own config", async () => {
  using repo = sandbox({ "a.txt": "one\n" });
  const parent = repo.turn("Parent", "true").session;
  const [own, child, grandchild] = [1, 2, 3].map(() => repo.json("fork").session);
  await using mcp = await connect(repo, [BINARY, "mcp", "-s", own]);
  const family = { [own]: "own", [child]: "descendant", [grandchild]: "descendant" };
  expect(await mcp.seen()).toEqual(family);
  expect((await mcp.call("rename_session", { session: child, title: "Mine" })).title).toBe("Mine");

  repo.write({ ".mendcode.yaml": "recall: { sessions: project }" });
  await expect(mcp.seen()).rejects.toThrow("recall");
  repo.write({
    ".mendcode.yaml": null,
    [`${repo.home}/.config/mendcode/config.yaml`]: "recall: { sessions: project }",
  });
  expect(await mcp.seen()).toEqual({ ...family, [parent]: "project" });
  expect((await mcp.call("settle_session", { session: parent })).error.message).toContain("read-only");
  await using unrecorded = await connect(repo);
  expect(Object.values(await unrecorded.seen())).toEqual(Array(4).fill("project"));
});
