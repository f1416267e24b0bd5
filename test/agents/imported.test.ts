/** Agents go on from imported logs in forms that today's versions do not write. */
import { expect, test } from "bun:test";
import { ClaudeLog, FORMATS } from "../support/agents/logs";
import { imported, prompts } from "../support/scenarios/importing";
import { Claude } from "./claude";
import { Codex } from "./codex";
import { Gemini } from "./gemini";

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
