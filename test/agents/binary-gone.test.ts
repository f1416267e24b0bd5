import { expect, test } from "bun:test";
import type { Sandbox } from "../support/sandbox";
import { BINARY } from "../support/sandbox";
import * as claudes from "./claude";
import * as codexes from "./codex";
import * as geminis from "./gemini";
import * as pis from "./pi";

const COMMAND = "echo done > done.txt";

async function worksWithout(repo: Sandbox, settings: string, turn: () => Promise<unknown>): Promise<void> {
  expect(repo.read(settings)).toContain(BINARY);
  repo.write({ [settings]: repo.read(settings).replaceAll(BINARY, `${repo.base}/gone/mendcode`) });
  await turn();
  expect(repo.read("done.txt")).toBe("done\n");
  expect(repo.git("for-each-ref", "refs/mendcode/journal")).toBe("");
}

test("Claude Code works on once the binary is gone", async () => {
  await using claude = new claudes.Claude();
  await worksWithout(claude.repo, ".claude/settings.local.json", () => claude.ask("Go", claudes.shell(COMMAND)));
});

test("Codex works on once the binary is gone", async () => {
  await using codex = new codexes.Codex();
  await worksWithout(codex.repo, ".codex/hooks.json", () => codex.ask("Go", codexes.shell(COMMAND)));
});

test("Gemini CLI works on once the binary is gone", async () => {
  await using gemini = new geminis.Gemini();
  await worksWithout(gemini.repo, ".gemini/settings.json", () => gemini.ask("Go", geminis.shell(COMMAND)));
});

test("pi works on once the binary is gone", async () => {
  await using pi = new pis.Pi();
  await worksWithout(pi.repo, ".pi/extensions/mendcode.js", () => pi.start().ask("Go", pis.shell(COMMAND)));
});
