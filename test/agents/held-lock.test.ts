import { expect, test } from "bun:test";
import * as geminiModel from "../support/agents/gemini-model";
import { say } from "../support/agents/model-server";
import * as responses from "../support/agents/responses-server";
import type { Sandbox } from "../support/sandbox";
import { holdLock } from "../support/scenarios/held-lock";
import * as claude from "./claude";
import * as codex from "./codex";
import * as gemini from "./gemini";
import * as opencode from "./opencode";
import * as pi from "./pi";

interface Talk {
  agent: AsyncDisposable & { repo: Sandbox };
  /** One turn of the same conversation. */
  ask(prompt: string, command: string, reply: string): Promise<unknown>;
}

const TALKS: Record<string, () => Talk> = {
  claude() {
    const agent = new claude.Claude();
    return { agent, ask: (prompt, command, reply) => agent.ask(prompt, claude.shell(command), say(reply)) };
  },
  codex() {
    const agent = new codex.Codex();
    return { agent, ask: (prompt, command, reply) => agent.ask(prompt, codex.shell(command), responses.say(reply)) };
  },
  gemini() {
    const agent = new gemini.Gemini();
    const starts = [gemini.COMMAND, [...gemini.COMMAND, "--resume", "latest"]];
    const start = () => ({ argv: starts.shift(), directory: agent.repo.root });
    return {
      agent,
      ask: (prompt, command, reply) => agent.run(start(), prompt, [gemini.shell(command), geminiModel.say(reply)]),
    };
  },
  opencode() {
    const agent = new opencode.Opencode();
    const starts = [{}, { argv: ["opencode", "--continue"] }];
    return {
      agent,
      ask: (prompt, command, reply) => agent.run(starts.shift(), prompt, opencode.shell(command), say(reply)),
    };
  },
  pi() {
    const agent = new pi.Pi();
    let running: pi.RunningPi;
    return {
      agent,
      ask(prompt, command, reply) {
        running ??= agent.start();
        return running.ask(prompt, pi.shell(command), say(reply));
      },
    };
  },
};

test.each(Object.keys(TALKS))("%s works through two turns with the lock held, and each is recorded", async (name) => {
  const talk = TALKS[name]();
  await using agent = talk.agent;
  const { repo } = agent;
  using lock = holdLock(repo);
  await talk.ask("Job A", "echo a > a.txt", "Made a.");
  repo.write({ "mine.txt": "mine\n" });
  await talk.ask("Job B", "echo b > b.txt; rm a.txt", "Made b.");
  await lock.release();

  expect(repo.json("status")).toMatchObject({ turns: 2, running: null, faults: [] });
  const said = (turn: string) =>
    repo
      .json("show", turn)
      .items.flatMap(({ kind, text }) => (kind === "tool" ? kind : kind.endsWith("_message") ? text : []));
  expect([said("1"), said("2")]).toEqual([
    ["Job A", "tool", "Made a."],
    ["Job B", "tool", "Made b."],
  ]);
  expect(repo.json("undo")).toMatchObject({ complete: true, files: { restored: ["a.txt"], removed: ["b.txt"] } });
  expect(repo.json("undo")).toMatchObject({ complete: true, files: { restored: [], removed: ["a.txt"] } });
  expect(repo.read("mine.txt")).toBe("mine\n");
});
