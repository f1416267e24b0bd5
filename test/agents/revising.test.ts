import { expect, test } from "bun:test";
import * as google from "../support/agents/gemini-model";
import * as anthropic from "../support/agents/model-server";
import * as openai from "../support/agents/responses-server";
import type { Sandbox } from "../support/sandbox";
import * as claudes from "./claude";
import * as codexes from "./codex";
import * as geminis from "./gemini";
import * as opencodes from "./opencode";
import * as pis from "./pi";

/** Neither command holds its own output. */
const [DROPPED, REWORDED] = ["echo misleading | tr a-z A-Z", "echo outdated | tr a-z A-Z"];

interface Model<Part> {
  say(text: string): Part[];
  shell(command: string): Part[];
}

function steps<Part>({ say, shell }: Model<Part>, thought: Part[]): Part[][] {
  return [[...thought, ...shell(DROPPED)], shell(REWORDED), say("Old reply")];
}

function revise(repo: Sandbox): void {
  repo.write({ ".mendcode.yaml": "edit: { enabled: true }\n" });
  const change = (kind: string, text: string, ...how: string[]) => {
    const parts: { kind: string; text: string; address: string }[] = repo.json("edit", "1").parts;
    const part = parts.find((it) => it.kind === kind && it.text.includes(text));
    repo.json("edit", "1", part?.address ?? `no ${kind}`, ...how);
  };
  change("tool", "MISLEADING", "--delete");
  change("tool", "OUTDATED", "--text", "Fresh result");
  change("reasoning", "Pondering", "--delete");
  change("agent_message", "Old reply", "--text", "New reply");
  change("user_message", "Old prompt", "--text", "New prompt");
}

function expectRevised(sent: string): void {
  expect(sent).toMatch(/New prompt.*echo outdated.*Fresh result.*New reply.*Go on/s);
  expect(sent).not.toMatch(/misleading|MISLEADING|OUTDATED|Pondering|Old reply|Old prompt/);
}

const thinking = anthropic.think("Pondering", "signed");

test("Claude Code resumes on the revised conversation", async () => {
  await using claude = new claudes.Claude();
  await claude.ask("Old prompt", ...steps({ ...anthropic, ...claudes }, thinking));
  revise(claude.repo);
  claude.resume();
  await claude.ask("Go on");
  expectRevised(claude.sent());
  expect(claude.resume().rebuilt).toBe(false);
});

test("Codex resumes on the revised conversation", async () => {
  await using codex = new codexes.Codex();
  await codex.ask("Old prompt", ...steps({ ...openai, ...codexes }, openai.think("Pondering")));
  revise(codex.repo);
  codex.resume();
  await codex.ask("Go on");
  expectRevised(codex.model.seen);
});

test("pi resumes on the revised conversation", async () => {
  await using pi = new pis.Pi();
  const first = pi.start();
  await first.ask("Old prompt", ...steps({ ...anthropic, ...pis }, thinking));
  await first.quit();
  revise(pi.repo);
  expectRevised(await pi.resume().ask("Go on"));
});

test("opencode resumes on the revised conversation", async () => {
  await using opencode = new opencodes.Opencode();
  await opencode.run({}, "Old prompt", ...steps({ ...anthropic, ...opencodes }, thinking));
  revise(opencode.repo);
  await opencode.run(opencode.repo.json("resume"), "Go on");
  expectRevised(opencode.seen());
});

test("Gemini CLI resumes on the revised conversation", async () => {
  await using gemini = new geminis.Gemini();
  await gemini.ask("Old prompt", ...steps({ ...google, ...geminis }, google.think("**Plan** Pondering")));
  revise(gemini.repo);
  await gemini.resume("Go on");
  expectRevised(gemini.model.seen);
});
