/** What Kilo has and opencode lacks. One server does it all, since each start takes Kilo some ten seconds. */
import { expect, test } from "bun:test";
import { call, type Step, say, USAGE } from "../support/agents/model-server";
import { boardShows, IDLE, waitingFor } from "../support/scenarios/board";
import { spoken, until } from "../support/scenarios/recording";
import { Opencode, shell, write } from "./opencode";

const SUGGEST = call("suggest", { suggest: "Review it?", actions: [{ label: "Review", prompt: "Look it over" }] });

test("Kilo's suggestions, background processes, sub-agents and forks are recorded, once and under its name", async () => {
  await using kilo = new Opencode(undefined, "kilo");
  const { repo, model } = kilo;
  repo.json("init", "--agent", "kilo,opencode,claude", "--yes");
  repo.json("init", "--agent", "kilo,opencode,claude", "--yes", "--global");
  repo.env.KILO_DISABLE_CLAUDE_CODE = undefined;
  const permission = { bash: { "*": "allow", "touch asked*": "ask" } };
  repo.env.KILO_CONFIG_CONTENT = JSON.stringify({ permission, snapshot: true });
  const request = await kilo.serve();
  const { id } = await request("/session");
  const type = (text: string, ...steps: Step[]) => {
    if (steps.length > 0) model.script(text, ...steps);
    return request(`/session/${id}/message`, { parts: [{ type: "text", text }] });
  };
  const pending = async (kind: string) => {
    let found = [];
    while (found.length === 0) found = await Bun.sleep(50).then(() => request(`/${kind}`, {}, "GET"));
    return `/${kind}/${found[0].id}`;
  };
  const turns = () => repo.json("timeline").turns.filter(({ reverted }) => !reverted);

  // The turn ends at the suggestion, and goes on if that is accepted. An edit in between is the user's.
  const first = type("Write the first", write("one.txt", "1\n"), [...say("Written."), ...SUGGEST], write("ok.txt", ""));
  const suggestion = await pending("suggestion");
  await boardShows(repo, IDLE);
  expect(turns()).toMatchObject([{ agent: "kilo", outcome: "completed", files: 1 }]);
  repo.write({ "mine.txt": "mine\n" });
  await request(`${suggestion}/accept`, { index: 0 });
  await first;
  await until(() => spoken(repo).includes("agent_message: Done."));
  expect(spoken(repo)).toEqual([
    "user_message: Write the first",
    "tool: write",
    "agent_message: Written.",
    "tool: suggest",
    "tool: write",
    "agent_message: Done.",
  ]);
  expect(turns()).toMatchObject([{ outcome: "completed", files: 2, usage: { input: 4 * USAGE.input } }]);

  // One that is still open stands in the way of neither `mend undo` nor the next prompt.
  const second = type("Write the second", write("two.txt", "2\n"), SUGGEST);
  await pending("suggestion");
  await boardShows(repo, IDLE);
  await Promise.all([type("mend undo"), second]);
  expect(repo.exists("two.txt")).toBe(false);
  const third = type("Only suggest", SUGGEST);
  await pending("suggestion");
  await boardShows(repo, IDLE);
  model.script("Helper's job", shell("touch asked.txt"), say("Helper is done."));
  const task = call("task", { description: "Help", prompt: "Helper's job", subagent_type: "general" });
  const fourth = type("Delegate this", task, call("background_process", { action: "start", command: "sleep 1" }));
  const question = await pending("permission");
  await boardShows(repo, waitingFor("permission", { tool: "bash" }));
  repo.write({ "also-mine.txt": "mine\n" });
  await request(`${question}/reply`, { reply: "once" });
  await Promise.all([third, fourth]);
  await boardShows(repo, IDLE);
  expect(kilo.seen()).toContain("Write the first");
  expect(kilo.seen()).not.toMatch(/Write the second|mend undo/);
  expect(turns().slice(1)).toMatchObject([
    { preview: "Only suggest", outcome: "completed", usage: { input: USAGE.input } },
    { preview: "Delegate this", outcome: "completed" },
  ]);
  expect(repo.json("session", "stats").subAgents).toMatchObject({ recorded: 1, unrecorded: 0 });

  const { session } = repo.json("status");
  const copy = await request(`/session/${id}/fork`);
  await request(`/session/${copy.id}/message`, { parts: [{ type: "text", text: "Go on in the copy" }] });
  await until(() => repo.json("status").session !== session && turns().length === 4);
  expect(repo.json("sessions").sessions).toHaveLength(2);

  repo.json("undo");
  const undone = repo.run("undo");
  expect(undone.stdout + undone.stderr).toContain("left a command running");
  expect(["asked.txt", "also-mine.txt", "mine.txt"].map((path) => repo.exists(path))).toEqual([false, true, true]);
  expect(repo.json("status").faults).toEqual([]);
});
