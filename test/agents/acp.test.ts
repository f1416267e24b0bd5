import { expect, test } from "bun:test";
import { userConfig } from "../support/agents/acp";
import { say } from "../support/agents/gemini-model";
import { gate } from "../support/scenarios/recording";
import { PNG, result, start } from "../support/scenarios/sending";
import { processesIn } from "../support/system/processes";
import { COMMAND, Gemini, write } from "./gemini";
import { rigFor } from "./profiles/profile";

const AGENTS = [
  { name: "opencode", flag: "acp", model: "scripted/model-1" },
  { name: "gemini", flag: "--acp", model: "gemini-2.5-pro" },
] as const;

/** With mendcode's hooks installed in the agent. */
function overAcp({ name, flag }: (typeof AGENTS)[number]) {
  const rig = rigFor(name);
  userConfig(rig.repo, { acp: { real: [name, flag] }, send: { agent: "real" } });
  rig.repo.json("init", "--agent", name);
  return rig;
}

test.each([...AGENTS])("$name over ACP is recorded once, remembers, and forgets what is undone", async (agent) => {
  await using rig = overAcp(agent);
  const { repo } = rig;
  const send = (...args: string[]) => result(repo, "send", ...args);
  rig.script("Plant the apple", { shell: "touch apple.txt" }, "Planted.");
  expect(await send("Plant the apple")).toMatchObject({ outcome: "completed", turn: 1, text: "Planted." });

  repo.write({ "../dot.png": PNG });
  rig.script("Pick the berry", { shell: "touch berry.txt" }, "Picked.");
  const second = await send("Pick the berry", "--model", agent.model, "--attach", "../dot.png");
  expect(second).toMatchObject({ turn: 2, text: "Picked.", model: agent.model });
  expect(rig.seen()).toContain("Plant the apple");
  expect(rig.seen()).toContain(PNG.toBase64().slice(0, 20));
  expect(rig.seen()).not.toContain("outside this conversation");
  expect(repo.json("show").items).toMatchObject([
    { kind: "user_message" },
    { status: "completed", tool: { input: { command: "touch berry.txt" } } },
    { text: "Picked." },
  ]);

  expect(repo.json("undo").files.removed).toEqual(["berry.txt"]);
  rig.script("Eat the cherry", "Eaten.");
  expect(await send("Eat the cherry")).toMatchObject({ turn: 3, text: "Eaten." });
  expect(rig.seen()).toContain("Plant the apple");
  expect(rig.seen()).not.toContain("berry");
  expect(repo.json("sessions").sessions).toMatchObject([{ turns: 2 }]);
  expect(processesIn(repo)).toEqual([]);
});

test.each([...AGENTS])("$name over ACP stops at Ctrl-C, and its command with it", async (agent) => {
  await using rig = overAcp(agent);
  const { command, reached } = gate(rig.repo);
  rig.repo.write({ "wait.sh": command });
  rig.script("Wait", { shell: "sh wait.sh" }, "Late.");
  const { child, done } = start(rig.repo, "send", "Wait", "--json", "--allow", "command");
  await reached();
  child.kill("SIGINT");
  expect(JSON.parse((await done).stdout).outcome).toBe("cancelled");
  expect(processesIn(rig.repo)).toEqual([]);
});

test("Gemini CLI asks before it writes, and then writes through mendcode", async () => {
  await using agent = new Gemini();
  const { repo, model } = agent;
  Object.assign(repo.env, agent.env);
  userConfig(repo, { acp: { real: [...COMMAND, "--acp"] }, send: { agent: "real" } });
  model.script("Write b", write("b.txt", "b\n"), say("Refused."));
  expect([(await result(repo, "send", "Write b")).outcome, repo.exists("b.txt")]).toEqual(["completed", false]);
  model.script("Write c", write("c.txt", "c\n"), say("Written."));
  await result(repo, "send", "Write c", "--allow", "write");
  expect(repo.json("show").items[1]).toMatchObject({ status: "completed" });
  expect(repo.read("c.txt")).toBe("c\n");
});
