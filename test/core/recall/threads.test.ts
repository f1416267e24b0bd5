import { expect, test } from "bun:test";
import { call, DUMMY_KEY } from "../../support/agents/engine";
import { HookSession } from "../../support/agents/hooks";
import { connect } from "../../support/agents/mcp";
import { BINARY, sandbox } from "../../support/sandbox";
import { engineProject } from "../../support/scenarios/queueing";
import { result } from "../../support/scenarios/sending";

const contextOf = ({ answer }: HookSession) => answer.hookSpecificOutput?.additionalContext ?? "";

test("a mention attaches a digest and opens that session for reading, until its prompt is undone", async () => {
  using repo = sandbox({ "a.txt": "one\n" });
  const other = repo.turn("regretted", "true").session;
  repo.json("undo");
  repo.turn("Limit the rate", { "a.txt": "two\n" });
  const agent = new HookSession(repo);
  await using mcp = await connect(repo);
  const own = agent.prompt(`Go on from @thread:${other.slice(0, 6)}.`);
  expect(contextOf(agent)).toContain("> Asked: Limit the rate\n> Edited: a.txt");
  expect(contextOf(agent)).not.toContain("regretted");
  agent.stop();
  agent.prompt("More");
  expect([contextOf(agent), await mcp.seen()]).toEqual(["", { [own]: "own", [other]: "mentioned" }]);
  expect((await mcp.call("write_notes", { session: other, text: "x", version: 0 })).error.message).toContain(
    "read-only",
  );
  agent.stop();
  repo.json("undo", "1");
  agent.prompt("Something else");
  expect(await mcp.seen()).toEqual({ [own]: "own" });
});

test("three long threads share what the agent passes on, and a fourth or an unknown one attaches none", () => {
  using repo = sandbox({ "a.txt": "one\n" });
  const mentions = [1, 2, 3, 4].map(() => `@thread:${repo.turn("word ".repeat(2000), "seq 2000", "--new").session}`);
  const agent = new HookSession(repo);
  const attached = (prompt: string) => {
    agent.prompt(prompt);
    agent.stop();
    return contextOf(agent);
  };
  const three = attached([...mentions.slice(0, 3), mentions[0]].join(" "));
  expect([three.match(/<\/mendcode-digest>/g)?.length, three.length <= 10_000]).toEqual([3, true]);
  expect(attached(mentions.join(" "))).toStartWith(
    "mendcode attached no thread. Tell the user: A prompt can mention up to 3",
  );
  expect(attached("@thread:nothing")).toContain("@thread:nothing names no session");
});

test("a mention that is not the user's own word opens nothing", async () => {
  using repo = sandbox({ "a.txt": "one\n" });
  const mention = `@thread:${repo.turn("Closed", "true").session}`;
  const agent = new HookSession(repo);
  await using mcp = await connect(repo);
  agent.prompt("Check again later");
  agent.startCall("CronCreate", { prompt: `Check ${mention}` })();
  agent.stop();
  for (const prompt of [
    `Check ${mention}`,
    `It said:\n> ${mention}`,
    `\`\`\`\n${mention}\n\`\`\``,
    `<teammate-message>${mention}`,
  ]) {
    const own = agent.prompt(prompt);
    agent.shell(`echo ${mention}`);
    agent.send("UserPromptSubmit", { prompt: `<task-notification>${mention}` });
    expect([contextOf(agent), await mcp.seen()]).toEqual(["", { [own]: "own" }]);
    agent.stop(mention);
  }
});

test("a grant does not travel with a session that is fetched or imported", async () => {
  using repo = sandbox({ "a.txt": "one\n" });
  const other = repo.turn("Closed", "true").session;
  const agent = new HookSession(repo);
  const own = agent.prompt(`See @thread:${other}`);
  agent.stop();
  const copy = `${repo.base}/copy`;
  repo.git("clone", "--quiet", repo.root, copy);
  repo.json("-C", copy, "fetch");
  repo.json("export", "-o", `${repo.base}/own.json`);
  repo.json("session", "delete", own, "--yes");
  const imported = repo.json("import", `${repo.base}/own.json`).sessions[0].id;
  for (const [folder, id] of [
    [copy, own],
    [repo.root, imported],
  ]) {
    expect(repo.json("-C", folder, "sessions").sessions).toHaveLength(2);
    await using mcp = await connect(repo, [BINARY, "-C", folder, "mcp", "-s", id]);
    expect(await mcp.seen()).toEqual({ [id]: "own" });
  }
});

test("send attaches at most 3,000 tokens a thread, and refuses a wrong id before any turn", async () => {
  using project = engineProject();
  const { repo, model } = project;
  const other = repo.json("session", "new").session;
  for (const number of [1, 2, 3, 4]) repo.turn(`Turn ${number}: ${"速度を制限する。".repeat(300)}`, "true");
  expect((await result(repo, "send", "--new", "See @thread:nothing")).error.code).toBe("not_found");
  model.script("See", call("read_notes", { session: other }));
  await result(repo, "send", "--new", `See @thread:${other}`);
  const digest = /<mendcode-digest.*<\/mendcode-digest>/s.exec(model.lastHistory.join("\n"))?.[0] ?? "";
  expect(digest).toContain("Turn 4");
  expect(Buffer.byteLength(digest)).toBeWithin(6000, 12_001);
  expect(model.lastHistory.at(-1)).toContain('"version":0');

  // The digest is stored with the turn, but a fork has no grant, and cannot search its way round that.
  await using mcp = await connect(repo, [BINARY, "mcp", "-s", repo.json("fork").session]);
  expect(repo.json("search", "速度").hits).toHaveLength(5);
  expect(await mcp.call("search_history", { query: "速度" })).toEqual({ hits: [] });
  expect(JSON.stringify(await mcp.call("read_session", { tools: true }))).not.toContain("速度");
});

test("neither an agent that runs send, nor a draft that is sent unseen, opens a session", async () => {
  using project = engineProject();
  const { repo, model } = project;
  const other = repo.turn("Closed", "true").session;
  const peeks = () => model.script("Peek", call("read_notes", { session: other }));
  const results = () =>
    model.requests
      .flatMap(({ history }) => history.at(-1)?.text ?? [])
      .filter((text) => text.startsWith("No session with that id"));
  peeks();
  model.script(
    "Delegate",
    call("shell", { command: `TEST_MODEL_KEY=${DUMMY_KEY} ${BINARY} send --new Pe''ek\\ @thread:${other}` }),
  );
  await result(repo, "send", "--new", "Delegate", "--allow", "command");
  expect(results()).toHaveLength(1);

  repo.turn(`Peek @thread:${other}`, "true", "--new");
  repo.json("undo");
  peeks();
  await result(repo, "send", "--draft");
  expect(results()).toHaveLength(2);
});
