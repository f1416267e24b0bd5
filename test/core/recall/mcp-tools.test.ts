import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { connect } from "../../support/agents/mcp";
import { BINARY, sandbox } from "../../support/sandbox";
import { PULL_URL, ScriptedGh } from "../../support/scenarios/organise";
import { fakeToken } from "../../support/scenarios/recording";
import { lacksProc, openFilesOf } from "../../support/system/processes";

const idsOf = ({ messages }: { messages: { id: string }[] }) => messages.map(({ id }) => id).join(" ");

test("reading goes newest first in pages of ten, and a cursor outlasts new and undone turns", async () => {
  using repo = sandbox({ "a.txt": "one\n" });
  const agent = new HookSession(repo);
  const long = "😀".repeat(17_000);
  let session = "";
  for (const number of [1, 2, 3, 4, 5, 6]) {
    session = agent.prompt(`Prompt ${number}`);
    if (number === 1) agent.shell("echo printed");
    agent.stop(number === 6 ? long : `Reply ${number}`);
  }
  await using mcp = await connect(repo, [BINARY, "mcp", "-s", session]);
  const read = (input = {}) => mcp.call("read_session", input);
  const page = await read();
  expect(idsOf(page)).toBe("6.2 6.1 5.2 5.1 4.2 4.1 3.2 3.1 2.2 2.1");
  expect(page.messages.slice(0, 2)).toMatchObject([
    { role: "agent", text: "😀".repeat(2000), length: 17_000 },
    { role: "user", text: "Prompt 6", at: new Date(repo.json("timeline").turns[5].at).toJSON() },
  ]);
  const { message } = await read({ message: "6.2" });
  expect(message.text).toBe("😀".repeat(16_000));
  expect(message.text + (await read({ message: "6.2", offset: message.nextOffset })).message.text).toBe(long);

  repo.json("undo", "2");
  repo.turn("Later", "true");
  const rest = await read({ cursor: page.nextCursor });
  expect([idsOf(rest), rest.nextCursor]).toEqual(["1.3 1.1", undefined]);
  expect((await read({ turn: 1, tools: true })).messages[1]).toMatchObject({
    tool: "Bash",
    text: '{"command":"echo printed"}\nprinted\n',
  });
});

test("no tool gives out reasoning, an undone turn or a secret", async () => {
  using repo = sandbox({ "a.txt": "one\n" });
  const agent = new HookSession(repo);
  const secret = fakeToken();
  const session = agent.prompt("regretted prompt");
  agent.write({ "regretted.txt": "x\n" });
  agent.stop("regretted reply");
  repo.json("undo");
  agent.prompt(`Store the key ${secret}`);
  agent.row("assistant", [{ type: "thinking", thinking: "pondering", signature: "c2ln" }]);
  agent.write({ "a.txt": `one\nkey ${secret}\n` });
  agent.stop("Stored the key.");
  repo.json("fork");
  await using mcp = await connect(repo, [BINARY, "mcp", "-s", session]);
  const results = {
    list: await mcp.call("list_sessions"),
    read: await mcp.call("read_session", { tools: true }),
    search: await mcp.call("search_history", { query: "key" }),
    blame: await mcp.call("blame", { file: `${repo.root}/a.txt` }),
    stats: await mcp.call("session_stats"),
    undone: await mcp.call("read_session", { message: "1.1" }),
  };
  expect(results).toMatchObject({
    list: { sessions: [{}, {}] },
    read: { messages: [{ text: "Stored the key." }, { tool: "Write" }, { text: "Store the key ‹secret:1›" }] },
    search: { hits: [{ session, turn: 2 }] },
    blame: { ranges: [{ turn: null }, { first: 2, last: 2, session, turn: 2 }] },
    stats: { files: [{ path: "a.txt", additions: 1 }] },
    undone: { error: { code: "not_found" } },
  });
  expect(JSON.stringify(results)).not.toMatch(new RegExp(`regretted|pondering|${secret}`));
  for (const query of ["regretted", "pondering", secret]) {
    expect(await mcp.call("search_history", { query })).toEqual({ hits: [] });
    expect(await mcp.call("list_sessions", { query })).toEqual({ sessions: [] });
  }
});

test("an agent keeps notes, renames, links and settles its session from inside its turn", async () => {
  using repo = sandbox({ "a.txt": "one\n" });
  new ScriptedGh(repo);
  const agent = new HookSession(repo);
  await using mcp = await connect(repo);
  const session = agent.prompt("Finish up");
  expect(await mcp.call("write_notes", { text: "Plan", version: 0 })).toEqual({ session, version: 1 });
  expect((await mcp.call("write_notes", { text: "Stale", version: 0 })).error.code).toBe("conflict");
  expect(await mcp.call("read_notes")).toEqual({ session, text: "Plan", version: 1 });
  await mcp.call("write_notes", { text: "Better plan", version: 1 });
  expect(await mcp.call("read_notes", { version: 1 })).toEqual({ session, text: "Plan", version: 1 });
  expect((await mcp.call("read_notes", { version: 3 })).error.code).toBe("not_found");
  await mcp.call("rename_session", { title: "Rate limits" });
  await mcp.call("link_pull_request", { pullRequest: "42" });
  await mcp.call("settle_session", { reason: "Shipped" });
  agent.write({ "a.txt": "two\n" });
  agent.stop();
  expect(repo.json("session", "show")).toMatchObject({
    title: "Rate limits",
    group: "settled",
    archiveReason: "Shipped",
    pullRequest: { url: PULL_URL },
    turns: 1,
  });
  expect(repo.json("replay").deterministic).toBe(true);
});

test("bad arguments are refused with a reason, and the server ends with its input", async () => {
  using repo = sandbox({ "a.txt": "one\n" });
  const { session } = repo.turn("Work", "true");
  await using mcp = await connect(repo, [BINARY, "mcp", "-s", session]);
  for (const [name, input, reason] of [
    ["read_session", { cursor: "x" }, "cursor"],
    ["search_history", {}, "expected string"],
    ["blame", { file: "../home/.gitconfig" }, "outside the worktree"],
    ["blame", { file: "a.txt", first: 2, last: 1 }, "before the first"],
    ["rename_session", { title: "two\nlines" }, "one line"],
    ["link_pull_request", { pullRequest: "--web" }, "number or its URL"],
  ] as const) {
    expect(await mcp.client.callTool({ name, arguments: input })).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining(reason) }],
    });
  }
  expect(repo.exec([BINARY, "mcp"], { stdin: "no JSON\n" })).toMatchObject({ exitCode: 0, stdout: "" });
});

test.skipIf(lacksProc())("a server that runs for long keeps no pack open between calls", async () => {
  using repo = sandbox({ "a.txt": "one\n" });
  const { session } = repo.turn("Work", "true");
  repo.git("gc", "--quiet");
  await using mcp = await connect(repo, [BINARY, "mcp", "-s", session]);
  const openPacks = () => openFilesOf(repo, mcp.pid).match(/\.pack$/gm)?.length;
  const atStart = openPacks();
  expect(idsOf(await mcp.call("read_session"))).toContain("1.1");
  expect(openPacks()).toBe(atStart);
});
