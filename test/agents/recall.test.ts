import { expect, test } from "bun:test";
import { dirname } from "node:path";
import { call as geminiCall } from "../support/agents/gemini-model";
import { call } from "../support/agents/model-server";
import { callWithText } from "../support/agents/responses-server";
import type { Sandbox } from "../support/sandbox";
import { result } from "../support/scenarios/sending";
import { Claude } from "./claude";
import { Codex } from "./codex";
import { Gemini } from "./gemini";
import { Opencode } from "./opencode";
import { Pi } from "./pi";
import { programPath } from "./programs";

/** Registers the server beside two earlier sessions, and gives a prompt that mentions one of them. */
function prepare(repo: Sandbox, agent: string): string {
  repo.json("init", "--mcp", "--agent", agent);
  repo.turn("Closed work", "true");
  return `Recall @thread:${repo.turn("Mentioned work", "true", "--new").session}`;
}

/** The model has had the digest, and a listing of its own session and the mentioned one alone. */
function expectRecalled(request: unknown): void {
  const seen = JSON.stringify(request).replaceAll("\\", "");
  expect(seen).toContain("Asked: Mentioned work");
  expect(seen).toMatch(/"title":"Recall @thread:\w+","access":"own"/);
  expect(seen).toContain('"title":"Mentioned work","access":"mentioned"');
  expect(seen).not.toContain("Closed work");
}

const ALLOWED = JSON.stringify({ permissions: { allow: ["mcp__mendcode"] } });
const claudeCall = (name: string, input = {}) => call(`mcp__mendcode__${name}`, input);
const codexList = callWithText("exec", "text(await tools.mcp__mendcode__list_sessions({}));");

test("Claude Code recalls a mentioned session, and settles its own from inside the turn", async () => {
  await using claude = new Claude();
  const { repo } = claude;
  repo.write({ [`${repo.home}/.claude/settings.json`]: ALLOWED });
  await claude.ask(
    prepare(repo, "claude"),
    claudeCall("list_sessions"),
    claudeCall("settle_session", { reason: "Shipped" }),
  );
  expectRecalled(claude.model.requests.at(-1));
  expect(repo.json("session", "show")).toMatchObject({
    group: "settled",
    archiveReason: "Shipped",
    agents: ["claude"],
  });
});

test("Claude Code recalls under send", async () => {
  await using claude = new Claude();
  const { repo, model } = claude;
  repo.write({ [`${repo.home}/.claude/settings.json`]: ALLOWED });
  Object.assign(repo.env, claude.env, { PATH: `${dirname(programPath("claude"))}:${repo.env.PATH}` });
  model.script("Recall", claudeCall("list_sessions"));
  await result(repo, "send", "--new", "--agent", "claude", prepare(repo, "claude"));
  expectRecalled(model.requests.at(-1));
});

test("Codex recalls, by itself and under send", async () => {
  await using codex = new Codex();
  const { repo, model } = codex;
  const prompt = prepare(repo, "codex");
  await codex.ask(prompt, codexList);
  expectRecalled(model.requests.at(-1));
  Object.assign(repo.env, codex.env, { PATH: `${dirname(programPath("codex"))}:${repo.env.PATH}` });
  model.script(prompt, codexList);
  model.requests.length = 0;
  await result(repo, "send", "--new", "--agent", "codex", prompt);
  expectRecalled(model.requests.at(-1));
});

test("Gemini CLI recalls", async () => {
  await using gemini = new Gemini();
  await gemini.ask(prepare(gemini.repo, "gemini"), geminiCall("mcp_mendcode_list_sessions", {}));
  expectRecalled(gemini.model.requests.at(-1));
});

test("opencode recalls", async () => {
  await using opencode = new Opencode();
  await opencode.run({}, prepare(opencode.repo, "opencode"), call("mendcode_list_sessions", {}));
  expectRecalled(opencode.model.requests.findLast(({ tools }) => tools?.length));
});

test("pi recalls", async () => {
  await using pi = new Pi();
  const prompt = prepare(pi.repo, "pi");
  await pi.start().ask(prompt, claudeCall("list_sessions"));
  expectRecalled(pi.model.requests.at(-1));
});
