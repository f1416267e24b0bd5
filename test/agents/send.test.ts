import { describe, expect, test } from "bun:test";
import { boardShows, workingWith } from "../support/scenarios/board";
import { spoken, until } from "../support/scenarios/recording";
import { PNG, result, start } from "../support/scenarios/sending";
import { processesIn } from "../support/system/processes";
import { AGENTS, isSpared, PROFILES, rigFor } from "./profiles/profile";
import type { Fault, Rig } from "./user-rig";

/** A command that says when it has begun, then waits. Its marker lies in the worktree, where a sandbox lets it write. */
const STALL = { shell: "touch begun; while [ -e begun ]; do sleep 0.05; done" };

const STEERABLE = ["claude", "pi"];

async function stalled({ repo, script }: Rig, ...command: string[]) {
  script("Stall", STALL, "Stalled.");
  const running = start(repo, ...command, "--json");
  await until(() => repo.exists("begun") || running.child.exitCode !== null);
  const { agent } = await boardShows(repo, { state: "working" });
  const tool = PROFILES[agent].shellTool;
  if (tool) await boardShows(repo, workingWith(tool));
  return running;
}

/** Returns once an agent that can take the prompt has been handed it. */
async function steer({ repo }: Rig, agent: string, prompt: string) {
  const joins = STEERABLE.includes(agent);
  expect(repo.json("send", prompt, "--mode", "steer").queued.joinsTurn).toBe(joins);
  if (joins) await until(() => repo.json("queue").prompts.length === 0);
}

describe.each(AGENTS)("%s", (agent) => {
  test("records with no init, takes attachments, and forgets an undone turn", async () => {
    await using rig = rigFor(agent);
    const { repo } = rig;
    repo.write({ "../dot.png": PNG, "../notes.txt": "attached words" });
    rig.script("Opening", { shell: "touch one.txt" }, "Made one.");
    const attach = ["--attach", "../dot.png", "--attach", "../notes.txt"];
    const first = await start(repo, "send", "Opening", "--agent", agent, ...attach).done;
    expect(first).toMatchObject({ exitCode: 0, stdout: "Made one.\n", stderr: expect.stringContaining("one.txt") });
    expect(repo.exists("one.txt")).toBe(true);
    expect(rig.seen()).toContain("attached words");
    expect(rig.seen()).toMatch(PROFILES[agent].attachedImage ?? /iVBORw0KGgo/);
    expect(spoken(repo)).toEqual([
      "user_message: Opening",
      expect.stringMatching(/^tool: /),
      "agent_message: Made one.",
    ]);

    await rig.approveHooks?.();
    rig.script("Second", { shell: "touch two.txt" }, { shell: "touch three.txt" }, "Made two more.");
    expect(await result(repo, "send", "Second")).toMatchObject({ exitCode: 0, turn: 2, agent, text: "Made two more." });
    expect(rig.seen()).toContain("Made one.");
    expect(spoken(repo)).toHaveLength(4);
    expect(repo.json("undo", "--part", "2").files.removed).toEqual(["three.txt"]);
    expect(repo.json("undo").files.removed).toEqual(["two.txt"]);

    // The digest names the session by its first prompt, which must not set that script off again.
    rig.script("Opening");
    repo.turn("By another hand", "echo 4 > four.txt");
    expect(await result(repo, "send", "Third")).toMatchObject({ exitCode: 0, turn: 4 });
    expect(rig.seen()).toContain("Made one.");
    expect(rig.seen()).toContain("By another hand");
    expect(rig.seen()).not.toContain("Made two more.");
    expect(spoken(repo)).toEqual(["user_message: Third", "agent_message: Done."]);
    expect(repo.json("sessions").sessions).toHaveLength(1);
    expect(repo.json("status").faults).toEqual([]);
  });

  const further = test.skipIf(isSpared(agent));

  further(
    "a cancel and a crash leave no process, a true outcome and a held queue, steered prompts included",
    async () => {
      await using rig = rigFor(agent);
      const { repo } = rig;
      const asked = () => spoken(repo).filter((line) => line.startsWith("user_message"));
      const leftBehind = async () => {
        await until(
          () => processesIn(repo).length === 0,
          () => processesIn(repo).join("\n"),
        );
        repo.write({ begun: null });
        const { held, prompts } = repo.json("queue");
        return { outcome: repo.json("show").outcome, held, queued: prompts.map(({ text }: { text: string }) => text) };
      };

      await stalled(rig, "send", "Stall", "--agent", agent);
      await steer(rig, agent, "Stall again");
      expect(await result(repo, "cancel")).toMatchObject({ turn: 1, held: 1 });
      expect(await leftBehind()).toEqual({ outcome: "cancelled", held: true, queued: ["Stall again"] });
      expect(asked()).toEqual(["user_message: Stall"]);

      const { child } = await stalled(rig, "queue", "send");
      await steer(rig, agent, "Steered");
      repo.json("send", "Afterwards", "--mode", "queue");
      child.kill("SIGKILL");
      // pi keeps the steered message as it is ended, so its model gets that from the conversation.
      const queued = agent === "pi" ? ["Afterwards"] : ["Steered", "Afterwards"];
      expect(await leftBehind()).toEqual({ outcome: "interrupted", held: true, queued });

      rig.script("Stall");
      expect(await result(repo, "queue", "send")).toMatchObject({ exitCode: 0, turn: 3, text: "Done." });
      expect(["Stall again", "Steered", "Afterwards"].map((text) => rig.seen().split(text).length - 1)).toEqual([
        1, 1, 1,
      ]);
      expect(asked()).toEqual(queued.map((text) => `user_message: ${text}`));
    },
  );

  further("the outcome is true after a 429, a cut stream and a refusal", async () => {
    await using rig = rigFor(agent);
    const { repo, faults } = rig;
    faults.push(429, "cut");
    expect(await result(repo, "send", "Retry", "--agent", agent)).toMatchObject({ exitCode: 0, text: "Done." });
    expect(faults).toEqual([]);
    faults.push(...Array<Fault>(99).fill(400));
    const error = { message: expect.stringContaining("Scripted refusal") };
    expect(await result(repo, "send", "Refused")).toMatchObject({ exitCode: 1, turn: 2, outcome: "failed", error });
    expect(spoken(repo)[0]).toBe("user_message: Refused");
  });
});

test.each(STEERABLE)("a steered prompt joins a turn of %s, and is sent only once", async (agent) => {
  await using rig = rigFor(agent);
  const { repo } = rig;
  const { done } = await stalled(rig, "send", "Stall", "--agent", agent);
  rig.script("Also this", "Noted.");
  await steer(rig, agent, "Also this");
  repo.write({ begun: null });
  expect(JSON.parse((await done).stdout)).toMatchObject({ turns: [{ text: "Noted." }], held: 0 });
  expect(spoken(repo).filter((line) => !line.startsWith("agent_message"))).toEqual([
    "user_message: Stall",
    expect.stringMatching(/^tool/),
    "user_message: Also this",
  ]);
});

test("a restart does not lose a steered prompt that the agent had not yet read", async () => {
  await using rig = rigFor("claude");
  const { repo } = rig;
  const { done } = await stalled(rig, "send", "Stall", "--agent", "claude");
  await steer(rig, "claude", "Also this");
  rig.script("Stall");
  repo.json("send", "Instead", "--mode", "restart");
  await done;
  expect(rig.seen().split("Also this")).toHaveLength(2);
  expect(spoken(repo)).toEqual(["user_message: Instead", "user_message: Also this", "agent_message: Done."]);
});

test.each([
  ["claude", ".claude/settings.json", '{"permissions":{"defaultMode":"default"}}', "did not allow: Bash"],
  ["gemini", ".gemini/trustedFolders.json", "{}", "trust"],
  [
    "gemini",
    ".gemini/policies/mine.toml",
    '[[rule]]\ntoolName = "run_shell_command"\ndecision = "ask_user"\npriority = 999\n',
    "did not allow",
  ],
] as const)("%s is allowed no more than its user's settings say", async (agent, file, settings, remark) => {
  await using rig = rigFor(agent);
  const { repo } = rig;
  repo.write({ [`${repo.home}/${file}`]: settings });
  rig.script("Opening", { shell: "touch one.txt" });
  const { stderr } = await start(repo, "send", "Opening", "--agent", agent).done;
  expect(stderr).toContain(remark);
  expect(repo.exists("one.txt")).toBe(false);
  expect(repo.json("show").prompt).toBe("Opening");
});

test("without approved hooks, Codex still gets what it has missed, and only once", async () => {
  await using rig = rigFor("codex");
  const { repo } = rig;
  repo.turn("By another hand", "echo 1 > one.txt");
  const { stderr } = await start(repo, "send", "Opening", "--agent", "codex").done;
  expect(stderr).toContain("hooks are not approved");
  expect(rig.seen()).toContain("By another hand");
  expect(spoken(repo)[0]).toBe("user_message: Opening");
  repo.json("fork");
  await result(repo, "send", "Next");
  expect(rig.seen()).toContain("Opening");
  expect(rig.seen().split("happened outside this conversation")).toHaveLength(2);
});
