import { expect, test } from "bun:test";
import { totalTokens } from "../../core/model/transcript";
import * as geminiModel from "../support/agents/gemini-model";
import { call, say, USAGE } from "../support/agents/model-server";
import * as responses from "../support/agents/responses-server";
import type { Sandbox } from "../support/sandbox";
import { gate, until } from "../support/scenarios/recording";
import { Claude, shell } from "./claude";
import { Codex, shell as codexShell } from "./codex";
import { Gemini, shell as geminiShell } from "./gemini";
import { Opencode, shell as opencodeShell } from "./opencode";

const PER_REPLY = totalTokens(USAGE);
const delegate = (prompt: string, run_in_background = false) =>
  call("Agent", { description: "A job", prompt, subagent_type: "general-purpose", run_in_background });

function conversationOf(repo: Sandbox, ...args: string[]): string[] {
  return repo.json("show", ...args).items.map(({ kind, text }: Record<string, string>) => `${kind}: ${text?.trim()}`);
}

/** Imports the conversation twice, and returns the stats of the result. */
function importedStats(repo: Sandbox, ...source: string[]) {
  const [{ id }] = repo.json("import", ...source).sessions;
  expect(repo.json("import", ...source).sessions).toMatchObject([{ id, state: "unchanged" }]);
  return repo.json("session", "stats", id);
}

test("Claude Code: nested sub-agents are recorded and counted, and a rebuild tells the main model nothing of them", async () => {
  await using claude = new Claude();
  const { repo, model } = claude;
  model.script("Inner job", shell("echo deep-$((6*7))"), say("Inner done."));
  model.script("Outer job", shell("seq 1 8000 | sed s/^/line/"), delegate("Inner job"), say("Outer done."));
  await claude.ask("Delegate", delegate("Outer job"), shell("seq 1 8000 | sed s/^/row/"));

  expect(conversationOf(repo, "1", "--sub-agent", "2")).toEqual([
    "user_message: Inner job",
    "tool: deep-42",
    "agent_message: Inner done.",
  ]);
  expect(conversationOf(repo, "1", "--sub-agent", "1")[1]).toEndWith("line8000");
  expect(conversationOf(repo, "1")[2]).toEndWith("row8000");
  const [, outer, inner] = repo.json("tree").nodes;
  expect(outer).toMatchObject({ tokens: 3 * PER_REPLY, shownAt: { turn: 1, number: 1 } });
  expect(inner).toMatchObject({ tokens: 2 * PER_REPLY, startedBy: outer.id, state: "completed" });
  const stats = { tokens: model.requests.length * PER_REPLY, toolCalls: 5, subAgents: { recorded: 2, unrecorded: 0 } };
  expect(repo.json("session", "stats")).toMatchObject(stats);
  expect(importedStats(repo, claude.logs()[0] ?? "")).toMatchObject(stats);

  await claude.ask("To be undone");
  repo.json("undo");
  claude.resume();
  await claude.ask("Go on");
  expect(claude.sent()).toContain("Outer done.");
  expect(claude.sent()).not.toMatch(/To be undone|deep-42|Inner job|line8000/);
  expect(repo.json("session", "stats").tokens).toBe(model.requests.length * PER_REPLY);
  expect(repo.run("replay", "--strict").exitCode).toBe(0);
});

test("Claude Code: a sub-agent that outlives the stop is whole and counted once, and a killed one as far as it came", async () => {
  await using claude = new Claude();
  const { repo, model } = claude;
  const slow = gate(repo);
  model.script("Slow job", shell(`${slow.command}; echo through`), say("Slow done."));
  const first = claude.start("Delegate", delegate("Slow job", true), async () => {
    await slow.reached();
    return say("Under way.");
  });
  await slow.reached();
  await until(() => repo.json("timeline").turns.length === 1);
  slow.open();
  expect(await first.exited).toBe(0);

  expect(conversationOf(repo, "--sub-agent", "1")).toEqual([
    "user_message: Slow job",
    "tool: through",
    "agent_message: Slow done.",
  ]);
  expect(repo.json("session", "stats").tokens).toBe(model.requests.length * PER_REPLY);

  const afterTheStop = async () => {
    await until(() => repo.json("timeline").turns.length === 2);
    return shell("echo last-words");
  };
  model.script("Doomed job", afterTheStop, () => new Promise(() => {}));
  const second = claude.start("Once more", delegate("Doomed job", true));
  const logs = () => [
    ...new Bun.Glob("**/agent-*.jsonl").scanSync({ cwd: claude.env.CLAUDE_CONFIG_DIR, absolute: true }),
  ];
  await until(() => logs().some((log) => repo.read(log).includes('"content":"last-words"')));
  second.kill("SIGKILL");
  await second.exited;

  expect(conversationOf(repo, "2", "--sub-agent", "1")).toEqual(["user_message: Doomed job", "tool: last-words"]);
  expect(repo.json("session", "stats").subAgents).toMatchObject({ recorded: 2, tokens: 3 * PER_REPLY });
});

test.each(["none", "all"])("Codex: a sub-agent with %s of its parent's turns is counted once", async (fork_turns) => {
  await using codex = new Codex();
  const { repo, model } = codex;
  await codex.approveHooks();
  await codex.ask("Hello", codexShell("echo parent"));
  const threadId = codex.thread;
  const afterTheStop = async () => {
    await until(() => repo.json("timeline").turns[1]?.outcome === "completed");
    return codexShell("echo child-$((6*7))");
  };
  model.script("Child's task", afterTheStop, responses.say("Child done."));
  const task = { task_name: "helper", message: "Child's task", fork_turns };
  model.script("Delegate", responses.call("spawn_agent", task, "collaboration"));
  await codex.request(
    ["thread/resume", { threadId }],
    ["turn/start", { threadId, input: [{ type: "text", text: "Delegate" }] }],
    () => until(() => codex.logs().some((log) => repo.read(log).includes("subagent-completed"))),
  );
  await codex.ask("Next");

  expect(conversationOf(repo, "2", "--sub-agent", "1")).toEqual([
    expect.stringContaining("user_message: Message Type: NEW_TASK"),
    "tool: child-42",
    "agent_message: Child done.",
  ]);
  expect(repo.json("tree").nodes[1]).toMatchObject({ agent: "helper", result: "Child done." });
  const perReply = totalTokens(responses.USAGE);
  const stats = { tokens: model.requests.length * perReply, subAgents: { recorded: 1, tokens: 2 * perReply } };
  expect(repo.json("session", "stats")).toMatchObject(stats);
  expect(importedStats(repo, codex.logs().find((log) => log.includes(`${threadId}`)) ?? "")).toMatchObject(stats);
});

test("Gemini CLI: a sub-agent is recorded and counted", async () => {
  await using gemini = new Gemini();
  const { repo, model } = gemini;
  const done = geminiModel.call("complete_task", { result: { response: "Side done" } });
  model.script("Side job", geminiShell("echo side-$((6*7))"), done);
  await gemini.ask("Delegate", geminiModel.call("invoke_agent", { agent_name: "generalist", prompt: "Side job" }));

  expect(conversationOf(repo, "--sub-agent", "1").slice(0, 2)).toEqual([
    "user_message: Side job",
    expect.stringContaining("side-42"),
  ]);
  const perReply = totalTokens(geminiModel.USAGE);
  const stats = { tokens: 4 * perReply, subAgents: { recorded: 1, unrecorded: 0, tokens: 2 * perReply } };
  expect(repo.json("session", "stats")).toMatchObject(stats);
  const logs = new Bun.Glob("*/chats/*.jsonl").scanSync({ cwd: `${repo.home}/.gemini/tmp`, absolute: true });
  expect(importedStats(repo, ...logs)).toMatchObject(stats);
});

test("opencode: a sub-agent that another process resumes is recorded whole and counted once", async () => {
  await using opencode = new Opencode();
  const { repo, model } = opencode;
  const task = (prompt: string, task_id?: string) =>
    call("task", { description: "Help", prompt, subagent_type: "general", task_id });
  model.script("First job", opencodeShell("echo side-$((6*7))"), say("First done."));
  model.script("Second job", say("Second done."));
  await opencode.run({}, "Delegate", task("First job"));
  const [{ id }] = repo.json("show").subAgents;
  await opencode.run(repo.json("resume"), "Once more", task("Second job", id));

  expect(conversationOf(repo, "1", "--sub-agent", "1")).toEqual([
    "user_message: First job",
    "tool: side-42",
    "agent_message: First done.",
    "user_message: Second job",
    "agent_message: Second done.",
  ]);
  const stats = { tokens: 7 * PER_REPLY, subAgents: { recorded: 1, unrecorded: 0, tokens: 3 * PER_REPLY } };
  expect(repo.json("session", "stats")).toMatchObject(stats);
  expect(repo.json("tree").nodes.slice(1)).toMatchObject([{ result: "Second done.", tokens: 3 * PER_REPLY }]);
  repo.write({ ".git": null });
  repo.git("init");
  expect(importedStats(repo, "--all", "--from", "opencode")).toMatchObject(stats);
});
