import { expect, test } from "bun:test";
import { utimesSync } from "node:fs";
import { call } from "../../support/agents/engine";
import { HookSession } from "../../support/agents/hooks";
import { ClaudeLog } from "../../support/agents/logs";
import { connect } from "../../support/agents/mcp";
import { type Sandbox, sandbox } from "../../support/sandbox";
import { engineProject } from "../../support/scenarios/queueing";
import { result } from "../../support/scenarios/sending";

const PASSWORD = "plain-looking-value-77";

/** Saves a log where Claude Code keeps those of a folder. `age` orders the logs. */
function saveLog(repo: Sandbox, prompts: string[], { age = 1, folder = repo.root } = {}): string {
  const log = new ClaudeLog(crypto.randomUUID(), folder);
  for (const prompt of prompts) log.turn(prompt);
  const path = `${repo.home}/.claude/projects/${folder.replace(/\W/g, "-")}/${log.id}.jsonl`;
  repo.write({ [path]: log.text });
  utimesSync(path, 1_700_000_000 - age, 1_700_000_000 - age);
  return path;
}

test("an agent lists what was never recorded, and reads one only while a mention of it stands", async () => {
  using repo = sandbox({ ".gitignore": ".env\n" });
  repo.write({ ".env": `DB_PASSWORD=${PASSWORD}\n` });
  saveLog(repo, ["Plan it", "2", "3", "4", "5", `Log in with ${PASSWORD}`]);
  saveLog(repo, ["Private"], { age: 2 });
  saveLog(repo, ["Next door"], { folder: `${repo.root}-other` });
  repo.json("import", saveLog(repo, ["Imported"]));
  const deleted = repo.json("import", saveLog(repo, ["Deleted"])).sessions[0].id;
  repo.json("session", "delete", deleted, "--yes");
  const agent = new HookSession(repo);
  await using mcp = await connect(repo);
  agent.prompt("Start");
  const { conversations } = await mcp.call("list_conversations");
  const closed = { id: expect.any(String), agent: "claude", modifiedAt: expect.any(String), isOpen: false };
  expect(conversations).toEqual([6, 1].map((turns) => ({ ...closed, turns })));
  const [conversation, other] = conversations.map(({ id }: { id: string }) => id);
  const read = (more = {}) => mcp.call("read_conversation", { conversation, ...more });
  expect((await read()).error.hint).toContain(`@thread:${conversation}`);
  agent.stop();

  agent.prompt(`Yes, read @thread:${conversation}`);
  expect(agent.answer.hookSpecificOutput?.additionalContext).toContain("read_conversation");
  const page = await read();
  expect(page).toMatchObject({ title: "Plan it", nextCursor: "2.1" });
  expect(page.messages[0]).toEqual({ id: "6.3", role: "agent", text: "Re: Log in with ‹secret›" });
  expect((await read({ cursor: page.nextCursor, tools: true })).messages).toMatchObject([
    { text: "Re: Plan it" },
    { tool: "Bash" },
    { text: "Plan it" },
  ]);
  expect((await read({ message: "7.1" })).error.code).toBe("not_found");
  expect((await read({ conversation: other })).error.message).toContain("has not opened");
  agent.stop();
  repo.json("undo");
  agent.prompt("Something else");
  expect((await read()).error.message).toContain("has not opened");
});

test("the list comes in pages, and recall.sessions shows its titles but opens none", async () => {
  using repo = sandbox();
  repo.write({ [`${repo.home}/.config/mendcode/config.yaml`]: "recall: { sessions: project }" });
  const titles = Array.from({ length: 21 }, (_, age) => `Log ${age}`);
  for (const [age, title] of titles.entries()) saveLog(repo, [title], { age });
  await using mcp = await connect(repo);
  const first = await mcp.call("list_conversations");
  const second = await mcp.call("list_conversations", { offset: first.nextOffset });
  expect([...first.conversations, ...second.conversations].map(({ title }) => title)).toEqual(titles);
  expect(second.nextOffset).toBeUndefined();
  const { error } = await mcp.call("read_conversation", { conversation: first.conversations[0].id });
  expect(error.message).toContain("has not opened");
});

test("the engine asks before it reads one, and then no more", async () => {
  using project = engineProject();
  const { repo, model } = project;
  saveLog(repo, ["Plan it"]);
  const use = async (name: string, input: object, ...flags: string[]) => {
    model.script("Recall", call(name, input));
    await result(repo, "send", "Recall", ...flags);
    return model.lastHistory.at(-1) ?? "";
  };
  const input = { conversation: /log-\w+/.exec(await use("list_conversations", {}))?.[0] };
  expect(await use("read_conversation", input, "--allow", "write,command,session")).toContain("did not allow");
  expect(JSON.stringify(model.requests)).not.toContain("Plan it");
  expect(await use("read_conversation", input, "--allow", "conversation")).toContain("Re: Plan it");
  expect(await use("read_conversation", input)).toContain("Re: Plan it");
});
