/** Prompts as editors send them, through the real agents. */
import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { say } from "../support/agents/model-server";
import { prompts } from "../support/scenarios/importing";
import { Claude, COMMAND } from "./claude";
import { addFile, Codex } from "./codex";

/** The extension sends the context and the typed text as two blocks of one message. */
async function askInEditor(claude: Claude, typed: string): Promise<void> {
  const content = ["<ide_selection>SELECTED LINES</ide_selection>", typed].map((text) => ({ type: "text", text }));
  const stdin = Buffer.from(`${JSON.stringify({ type: "user", message: { role: "user", content } })}\n`);
  const flag = claude.nativeId ? "--resume" : "--session-id";
  claude.nativeId ??= crypto.randomUUID();
  const streaming = ["-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"];
  const options = { cwd: claude.repo.root, env: claude.env, stdin, stdout: "ignore" } as const;
  expect(await Bun.spawn([...COMMAND, ...streaming, flag, claude.nativeId], options).exited).toBe(0);
}

test("Claude Code: the prompt is what was typed, undo works, and a resume has the context", async () => {
  await using claude = new Claude();
  const { repo } = claude;
  claude.model.script("First job", say("First reply"));
  await askInEditor(claude, "First job");
  await claude.ask("Second job", claude.write("two.txt", "2\n"));
  await askInEditor(claude, "mend undo");
  expect(prompts(repo)).toEqual(["First job", "Second job"]);
  expect(repo.sh("ls")).not.toContain("two.txt");
  for (const log of claude.logs()) rmSync(log);
  expect(claude.resume().rebuilt).toBe(true);
  await claude.ask("Third job");
  expect(claude.sent()).toMatch(/SELECTED LINES.*First job.*Third job/);
});

test("Codex: the prompt is what was typed, undo works, and a resume has the context", async () => {
  await using codex = new Codex();
  const { repo } = codex;
  const inEditor = (typed: string) =>
    `# Context from my IDE setup:\n\nOPEN TABS\n\n## My request for Codex:\n${typed}\n`;
  await codex.ask(inEditor("First job"));
  await codex.ask("Second job", addFile("two.txt"));
  await codex.ask(inEditor("mend undo"));
  expect(prompts(repo)).toEqual(["First job", "Second job"]);
  expect(repo.json("show", "1").items[0].text).toBe("First job");
  expect(repo.sh("ls")).not.toContain("two.txt");
  expect(codex.resume().rebuilt).toBe(true);
  await codex.ask("Third job");
  expect(codex.model.seen).toMatch(/OPEN TABS.*First job.*Third job/);
});
