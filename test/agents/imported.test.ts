/** Each agent has a conversation that no hook records. It is imported, and the agent then goes on from the record. */
import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import * as geminiModel from "../support/agents/gemini-model";
import { ClaudeLog, FORMATS } from "../support/agents/logs";
import { call, say } from "../support/agents/model-server";
import * as codexModel from "../support/agents/responses-server";
import type { Sandbox } from "../support/sandbox";
import { imported, prompts } from "../support/scenarios/importing";
import { Claude, shell } from "./claude";
import { addFile, Codex } from "./codex";
import { Gemini } from "./gemini";
import { Opencode } from "./opencode";
import { Pi, write } from "./pi";

const REMEMBERS = /First job.*one\.txt.*First reply.*Second job/;

async function importUnrecorded(repo: Sandbox, agent: string, converse: () => Promise<unknown>): Promise<void> {
  repo.json("init", "--agent", agent, "--remove");
  await converse();
  expect(repo.json("import", "--all").sessions).toMatchObject([{ turns: 1, origin: { format: agent } }]);
  expect(repo.json("show")).toMatchObject({ prompt: "First job", outcome: "completed", hasSnapshot: false });
}

function expectOneSession(repo: Sandbox): void {
  expect(prompts(repo)).toEqual(["First job", "Second job"]);
  expect(repo.json("import", "--all").recorded).toHaveLength(1);
  expect(repo.json("sessions").sessions).toHaveLength(1);
}

test("Claude Code", async () => {
  await using claude = new Claude();
  const { repo } = claude;
  await importUnrecorded(repo, "claude", () => claude.ask("First job", shell("touch one.txt"), say("First reply")));
  for (const log of claude.logs()) rmSync(log);
  expect(claude.resume()).toMatchObject({ rebuilt: true, handover: { turns: 0 } });
  await claude.ask("Second job", claude.write("two.txt", "2\n"));
  expect(claude.sent()).toMatch(REMEMBERS);
  expectOneSession(repo);
  expect(repo.json("undo", "1").files.removed).toEqual(["two.txt"]);
});

test("Claude Code goes on from a log in which only the queue holds a message", async () => {
  await using claude = new Claude();
  const log = new ClaudeLog().user("Old job").call("toolu_1", "make");
  log.rows.push({ type: "queue-operation", operation: "enqueue", content: "Keep it small" });
  log.result("toolu_1", "built").rows.push({ type: "queue-operation", operation: "remove" });
  imported(claude.repo, log.reply("Old reply").rows);
  claude.resume();
  await claude.ask("New job");
  expect(claude.sent()).toMatch(/Old job.*built.*Keep it small.*Old reply.*New job/);
});

test("Codex", async () => {
  await using codex = new Codex();
  const { repo } = codex;
  await importUnrecorded(repo, "codex", () =>
    codex.ask("First job", addFile("one.txt"), codexModel.say("First reply")),
  );
  expect(codex.resume()).toMatchObject({ rebuilt: true, handover: { turns: 0 } });
  await codex.ask("Second job");
  expect(codex.model.seen).toMatch(REMEMBERS);
  expectOneSession(repo);
});

test.each(["olderCodex", "flatCodex"] as const)("Codex goes on from an %s log, and shows its turns", async (format) => {
  await using codex = new Codex();
  imported(codex.repo, FORMATS[format](["Old job", "Other job"]));
  const { nativeId, rebuilt } = codex.resume();
  expect(rebuilt).toBe(true);
  await codex.ask("New job");
  expect(codex.model.seen).toMatch(/Old job.*a\.txt.*Re: Old job.*Re: Other job.*New job/);
  expect(codex.model.seen).not.toContain("/elsewhere");
  expect(prompts(codex.repo)).toEqual(["Old job", "Other job", "New job"]);
  const shown = await codex.request(["thread/turns/list", { threadId: nativeId }]);
  expect(JSON.stringify(shown)).toContain("Re: Old job");
});

test("pi", async () => {
  await using pi = new Pi();
  await importUnrecorded(pi.repo, "pi", async () => {
    const running = pi.start();
    await running.ask("First job", write("one.txt", "1\n"), say("First reply"));
    await running.quit();
  });
  const resumed = pi.resume();
  expect(await resumed.ask("Second job")).toMatch(REMEMBERS);
  await resumed.quit();
  expectOneSession(pi.repo);
});

test("opencode", async () => {
  await using opencode = new Opencode();
  const { repo } = opencode;
  const touch = call("bash", { command: "touch one.txt", description: "Touch" });
  await importUnrecorded(repo, "opencode", () => opencode.run({}, "First job", touch, say("First reply")));
  const ready = repo.json("resume");
  expect(ready).toMatchObject({ rebuilt: true, handover: { turns: 0 } });
  await opencode.run(ready, "Second job");
  expect(opencode.seen()).toMatch(REMEMBERS);
  expectOneSession(repo);
});

test("Gemini CLI", async () => {
  await using gemini = new Gemini();
  const { repo, model } = gemini;
  const steps = [
    geminiModel.call("write_file", { file_path: "one.txt", content: "1" }),
    geminiModel.say("First reply"),
  ];
  await importUnrecorded(repo, "gemini", () => gemini.ask("First job", ...steps));
  await gemini.resume("Second job");
  expect(model.seen).toMatch(REMEMBERS);
  expectOneSession(repo);
});

test("Gemini CLI goes on from a log in the older form of one document", async () => {
  await using gemini = new Gemini();
  imported(gemini.repo, FORMATS.geminiDocument(["Old job"]));
  await gemini.resume("New job");
  expect(gemini.model.seen).toMatch(/Old job.*a\.txt.*Re: Old job.*New job/);
});

test("an export has no agent's rows, and reaches Claude Code as a digest", async () => {
  await using claude = new Claude();
  imported(claude.repo, FORMATS.mendcode(["Old job"]));
  expect(claude.resume()).toMatchObject({ agent: "claude", handover: { turns: 1 } });
  await claude.ask("New job");
  expect(claude.sent()).toContain("Re: Old job");
  expect(prompts(claude.repo)).toEqual(["Old job", "New job"]);
});
