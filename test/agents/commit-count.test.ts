import { expect, test } from "bun:test";
import * as claude from "./claude";
import * as codex from "./codex";
import * as gemini from "./gemini";

test.each([
  ["Claude Code", claude.Claude, claude.shell],
  ["Codex", codex.Codex, codex.shell],
  ["Gemini CLI", gemini.Gemini, gemini.shell],
])("a turn of %s with ten shell calls adds at most three commits", async (_, Agent, shell) => {
  await using agent = new Agent();
  const { repo } = agent;
  const commits = () => Number(repo.git("rev-list", "--count", "--all"));
  await agent.ask("Begin", shell("echo 0 > count.txt"));
  const before = commits();
  const calls = Array.from({ length: 10 }, (_, at) => shell(`echo ${at + 1} > count.txt`));
  await (agent instanceof gemini.Gemini ? agent.resume("Count", ...calls) : agent.ask("Count", ...calls));
  expect(repo.json("timeline").turns).toMatchObject([{ files: 1 }, { files: 1 }]);
  expect(commits() - before).toBeLessThanOrEqual(3);
  repo.json("undo", "--part", "10");
  expect(repo.read("count.txt")).toBe("9\n");
});
