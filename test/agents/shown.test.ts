/** `show` with each real agent: a file tool and a shell command each get their diff, and no boilerplate is left. */
import { expect, test } from "bun:test";
import type { Sandbox } from "../support/sandbox";
import * as claudeCode from "./claude";
import * as codexCli from "./codex";
import * as geminiCli from "./gemini";
import * as opencodeCli from "./opencode";
import * as piCli from "./pi";

const COMMAND = "echo two > b.txt; echo printed";

function expectDiffs(repo: Sandbox): void {
  const blocks = repo.run("show").stdout.split("\n\n");
  const calls = blocks.filter((block) => block.startsWith("[")).map((block) => block.replace(/^\S+ \S+ /, ""));
  expect(calls).toEqual([
    "a.txt\n  added a.txt  +1 -0\n  @@ -0,0 +1,1 @@\n  +new",
    `${COMMAND}\n  printed\n  added b.txt  +1 -0\n  @@ -0,0 +1,1 @@\n  +two`,
  ]);
}

test("Claude Code", async () => {
  await using claude = new claudeCode.Claude();
  await claude.ask("Work", claude.write("a.txt", "new\n"), claudeCode.shell(COMMAND));
  expectDiffs(claude.repo);
});

test("Codex", async () => {
  await using codex = new codexCli.Codex();
  await codex.ask("Work", codexCli.addFile("a.txt"), codexCli.shell(COMMAND));
  expectDiffs(codex.repo);
});

test("Gemini CLI", async () => {
  await using gemini = new geminiCli.Gemini();
  await gemini.ask("Work", geminiCli.write("a.txt", "new\n"), geminiCli.shell(COMMAND));
  expectDiffs(gemini.repo);
});

test("pi", async () => {
  await using pi = new piCli.Pi();
  await pi.start().ask("Work", piCli.write("a.txt", "new\n"), piCli.shell(COMMAND));
  expectDiffs(pi.repo);
});

test("opencode", async () => {
  await using opencode = new opencodeCli.Opencode();
  await opencode.run({}, "Work", opencodeCli.write("a.txt", "new\n"), opencodeCli.shell(COMMAND));
  expectDiffs(opencode.repo);
});
