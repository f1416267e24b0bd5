import { expect, test } from "bun:test";
import picocolors from "picocolors";
import { subAgentLines } from "../../../../cli/screen/preview-items";
import { HookSession } from "../../../support/agents/hooks";
import { ClaudeLog, jsonLines } from "../../../support/agents/logs";
import { type Sandbox, sandbox } from "../../../support/sandbox";
import { imported } from "../../../support/scenarios/importing";
import { allObjects, fakeToken } from "../../../support/scenarios/recording";

const PER_REPLY = 120;

function delegating(agentId = "a1", input: object = {}, log = new ClaudeLog(), id = "t1"): ClaudeLog {
  return log
    .user("Delegate")
    .reply({ type: "tool_use", id, name: "Task", input: { prompt: "Survey", subagent_type: "Explore", ...input } })
    .result(id, "Reported", { toolUseResult: { agentId, status: "completed" } })
    .reply("Done");
}

const surveying = (output: string, command = "ls") =>
  new ClaudeLog().user("Survey").call("s1", command).result("s1", output).reply("Reported");

function saveChild(repo: Sandbox, child: ClaudeLog, folder = `${repo.base}/log/subagents`): void {
  repo.write({ [`${folder}/agent-a1.jsonl`]: jsonLines(child.rows.map((row) => ({ ...row, isSidechain: true }))) });
}

function withChild(child: ClaudeLog): Sandbox {
  const repo = sandbox();
  saveChild(repo, child);
  imported(repo, delegating().text);
  return repo;
}

const tokensOf = (repo: Sandbox, ...session: string[]) => repo.json("session", "stats", ...session).tokens;
const textsOf = (repo: Sandbox) =>
  repo.json("show", "1", "--sub-agent", "1").items.map(({ text }: { text: string }) => text);

test("a sub-agent without a log is said to be uncounted, and later imports add each part of it once", () => {
  using repo = sandbox();
  const log = delegating();
  imported(repo, log.text);
  expect(repo.run("session", "stats").stdout).toContain("1 not recorded, whose tokens and calls are not counted");
  expect(repo.run("tree").stdout).toContain("tokens not counted");
  expect(repo.run("show").stdout).toContain("1 sub-agent not counted");
  expect(repo.refusal("show", "--sub-agent", "1").code).toBe("not_found");

  const child = new ClaudeLog().user("Survey").call("s1", "ls");
  saveChild(repo, child);
  expect([imported(repo, log.text).state, tokensOf(repo)]).toEqual(["updated", 3 * PER_REPLY]);
  saveChild(repo, child.result("s1", "a.txt").reply("Reported"));
  log.reply("And more");
  expect([imported(repo, log.text).state, tokensOf(repo)]).toEqual(["updated", 5 * PER_REPLY]);
  saveChild(repo, child.user("Again").reply("Reported again"));
  delegating("a1", { resume: "a1" }, log, "t2");
  expect([imported(repo, log.text).added, tokensOf(repo)]).toEqual([1, 8 * PER_REPLY]);
  expect([imported(repo, log.text).state, tokensOf(repo)]).toEqual(["unchanged", 8 * PER_REPLY]);

  expect(textsOf(repo)).toEqual(["Survey", "a.txt", "Reported", "Again", "Reported again"]);
  expect(repo.run("replay", "--strict").exitCode).toBe(0);
  const { session } = repo.json("fork");
  expect([tokensOf(repo, session), textsOf(repo).length]).toEqual([0, 5]);
});

test("what a sub-agent does during a later turn is counted there, and nothing twice", () => {
  using repo = sandbox();
  const agent = new HookSession(repo);
  const folder = agent.log.replace(".jsonl", "/subagents");
  const child = new ClaudeLog().user("Survey").call("s1", "ls");
  const working = { background_tasks: [{ id: "a1", type: "subagent", status: "running" }] };
  repo.write({ [`${folder}/agent-a1.meta.json`]: '{"toolUseId":"toolu_1"}' });
  agent.prompt("Delegate");
  agent.startCall("Agent", { prompt: "Survey" })("Launched");
  saveChild(repo, child, folder);
  agent.stop("Under way.", working);
  agent.prompt("Meanwhile");
  saveChild(repo, child.result("s1", "a.txt").reply("Reported"), folder);
  agent.stop("Waiting.", working);
  agent.send("SessionEnd");

  const outputs = repo.json("timeline").turns.map(({ usage }: { usage: { output: number } }) => usage.output);
  expect(outputs).toEqual([3 * 20, 2 * 20]);
  expect(textsOf(repo)).toEqual(["Survey", "a.txt", "Reported"]);
  expect(repo.json("tree").nodes.slice(1)).toMatchObject([{ tokens: 2 * PER_REPLY, atTurn: 1 }]);
});

test("a sub-agent that begins with a copy of the conversation is not charged for it", () => {
  const child = delegating();
  child.rows.splice(2);
  using repo = withChild(child.user("Survey").reply("Reported"));
  expect([textsOf(repo), tokensOf(repo)]).toEqual([["Survey", "Reported"], 3 * PER_REPLY]);
});

test("a sub-agent's text is redacted, cut, searched and purged", () => {
  const child = surveying(`${fakeToken()} quokka\n${"filler\n".repeat(20_000)}the end`);
  using repo = withChild(
    child.reply({ type: "tool_use", id: "s2", name: "Read", input: { file_path: "plan.txt" } }).result("s2", "wombat"),
  );
  const [, output] = repo.json("show", "--sub-agent", "1").items;
  expect(output).toMatchObject({ truncated: true, text: expect.stringMatching(/^‹secret:1› quokka.*the end$/s) });
  expect(repo.run("search", "quokka").stdout).toContain("‹secret:1› quokka");

  repo.json("purge", "--text", "quokka", "--yes");
  repo.json("purge", "plan.txt", "--yes");
  expect(allObjects(repo)).not.toMatch(new RegExp(`quokka|wombat|${fakeToken()}`));
  expect(repo.run("replay", "--strict").exitCode).toBe(0);
});

test("every export holds a sub-agent, unless tools or all content are left out, and an import takes it back", () => {
  using repo = withChild(surveying("<script>quokka</script>"));
  const exported = (...flags: string[]) => repo.run("export", "-o", "-", ...flags).stdout;
  expect(exported("--format", "md")).toMatch(/### Sub-agent 1: Explore.*\*\*Task\*\*.*quokka/s);
  expect(exported("--format", "html")).toContain("&lt;script&gt;quokka");
  expect(exported("--format", "jsonl")).toContain("quokka");
  for (const flag of ["--no-tools", "--sanitize"]) {
    expect(JSON.parse(exported("--format", "json", flag)).turns).toHaveLength(1);
    expect(exported("--format", "json", flag)).not.toMatch(/quokka|Survey/);
  }

  using other = sandbox();
  const document = exported("--format", "json");
  imported(other, document);
  expect(imported(other, document).state).toBe("unchanged");
  expect([textsOf(other), tokensOf(other)]).toEqual([textsOf(repo), 4 * PER_REPLY]);
});

test("push refuses a value in a sub-agent's conversation that has since become a secret", () => {
  using repo = withChild(surveying("connecting with zebra-Stripes-77"));
  repo.git("init", "--quiet", "--bare", `${repo.base}/remote`);
  repo.git("remote", "add", "origin", `${repo.base}/remote`);
  repo.write({ ".gitignore": ".env\n", ".env": "DB_PASSWORD=zebra-Stripes-77\n" });
  const { sessions } = JSON.parse(repo.run("push", "--json").stdout);
  expect(sessions[0].findings).toEqual([{ kind: "credential", where: "turn 1" }]);
});

test("show and browse list a sub-agent, and open it as text", () => {
  using repo = withChild(surveying("quokka", "echo \x1b]0;title\x07"));
  expect(repo.run("show").stdout).toMatch(
    /◇ Sub-agent 1: Explore {2}model-1, 1 call, 240 tokens\n {2}mendcode show 1 --sub-agent 1/,
  );
  expect(repo.run("show").stdout).not.toContain("quokka");
  const paneOf = (isFull: boolean) => {
    const pane = { width: 60, theme: picocolors.createColors(false), isFull };
    return [...subAgentLines(repo.json("show").subAgents, pane, [])].join("\n");
  };
  expect(paneOf(false)).not.toContain("quokka");
  for (const opened of [repo.run("show", "--full").stdout, repo.run("show", "--sub-agent", "1").stdout, paneOf(true)]) {
    expect(opened).toMatch(/Task\s+Survey.*quokka.*Reported/s);
    expect(opened).not.toContain("\x1b");
  }
});

test("neither an agent's id nor a result's path leads outside the log's own folders", () => {
  using repo = sandbox();
  const pointer = (path: string) => `<persisted-output>\nOutput too large. Full output saved to: ${path}\n\nPreview`;
  const huge = `start\n${"filler\n".repeat(400_000)}end`;
  repo.write({ "../outside.txt": "private", "../log/tool-results/big.txt": huge });
  saveChild(repo, surveying("private"));
  const log = delegating("x/../agent-a1");
  log.call("b1", "cat").result("b1", pointer(`${repo.base}/outside.txt`));
  log.call("b2", "seq").result("b2", pointer("/another/machine/big.txt"));
  imported(repo, log.text);

  expect(allObjects(repo)).not.toContain("private");
  expect(repo.json("show").items.at(-1)).toMatchObject({
    truncated: true,
    text: expect.stringMatching(/^start.*end$/s),
  });
});
