import { expect, test } from "bun:test";
import { appendFileSync, readFileSync, truncateSync } from "node:fs";
import { HookSession } from "../../support/agents/hooks";
import { type Sandbox, sandbox } from "../../support/sandbox";
import { spoken } from "../../support/scenarios/recording";

/** The conversation that `resume` writes once the log is gone, as each row's content. */
function rebuilt(repo: Sandbox, agent: HookSession): unknown[] {
  repo.write({ [agent.log]: null });
  const { nativeId } = repo.json("resume");
  const lines = repo.sh(`cat "$HOME"/.claude/projects/*/${nativeId}.jsonl`).trim().split("\n");
  return lines.map((line) => JSON.parse(line).message.content);
}

const said = (text: string) => [{ type: "text", text }];

test("a last line that is only half written at Stop joins its turn once it is whole", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = new HookSession(repo);
  agent.prompt("Talk");
  agent.row("assistant", said("Slow words: é"));
  const whole = readFileSync(agent.log);
  const cut = whole.indexOf("é") + 1;
  truncateSync(agent.log, cut);

  expect(agent.send("Stop", { last_assistant_message: "Slow words: é" })).toMatchObject({ exitCode: 0, stderr: "" });
  expect(repo.json("show")).toMatchObject({ outcome: "completed", usage: { output: 0 } });
  appendFileSync(agent.log, whole.subarray(cut));
  agent.send("SessionEnd");
  expect(spoken(repo)).toEqual(["user_message: Talk", "agent_message: Slow words: é"]);
  expect(repo.json("show").usage.output).toBe(20);
  expect(rebuilt(repo, agent)).toEqual(["Talk", said("Slow words: é")]);
});

test("a conversation that began before init resumes with all of its history, however long", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = new HookSession(repo);
  const replies = [0, 10, 20_000, 400_000, 3].map((length) => said(`Old ${"é漢".repeat(length)}`));
  for (const reply of replies) {
    agent.row("user", "Earlier");
    agent.row("assistant", reply);
  }
  agent.prompt("Now");
  agent.stop();

  expect(spoken(repo)).toEqual(["user_message: Now", "agent_message: Done."]);
  expect(repo.json("show").usage.output).toBe(20);
  expect(rebuilt(repo, agent)).toEqual([...replies.flatMap((reply) => ["Earlier", reply]), "Now", said("Done.")]);
});

test("a result whose call was undone is left out of a resume", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = new HookSession(repo);
  agent.prompt("Start");
  const end = agent.startCall("Bash", { command: "sleep 9" });
  agent.interrupt();
  repo.json("undo");
  agent.prompt("Go on");
  end("Killed");
  agent.stop();

  expect(rebuilt(repo, agent)).toEqual(["Go on", said("Done.")]);
});

test("a rewind is noticed even if the next prompt's rows reach the log only after Stop", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = new HookSession(repo);
  agent.prompt("Keep");
  agent.stop();
  const parentUuid = JSON.parse(repo.read(agent.log).trim().split("\n").at(-1) ?? "").uuid;
  agent.prompt("Rewind this");
  agent.stop();
  agent.send("UserPromptSubmit", { prompt: "Instead", prompt_id: "late" });
  agent.send("Stop", { prompt_id: "late", last_assistant_message: "Done." });
  const row = { type: "user", uuid: "row", parentUuid, promptId: "late", message: { content: "Instead" } };
  appendFileSync(agent.log, `${JSON.stringify(row)}\n`);
  agent.send("SessionEnd");

  expect(rebuilt(repo, agent)).toEqual(["Keep", said("Done."), "Instead"]);
});
