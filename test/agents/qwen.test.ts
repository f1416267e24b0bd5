/** What is particular to Qwen Code. The suites that run on every agent cover the rest. */
import { expect, test } from "bun:test";
import { call, say, USAGE } from "../support/agents/model-server";
import { boardShows, expectWaitThenWork, IDLE, waitingFor } from "../support/scenarios/board";
import { gate, spoken } from "../support/scenarios/recording";
import { start } from "../support/scenarios/sending";
import { rigFor } from "./profiles/profile";
import { answer } from "./questions";
import { Qwen, shell, write } from "./qwen";
import { openScreen } from "./qwen-screen";
import { screenTest } from "./screen-test";
import { editSettings } from "./user-rig";
import { editByHand, expectEditsToSurviveUndo, prepare } from "./waiting";

const sent = ({ model }: Qwen) => JSON.stringify(model.requests.at(-1).messages);

screenTest("on its screen: a permission question, a refusal, /undo and its own rewind", async () => {
  await using qwen = new Qwen();
  const { repo } = qwen;
  prepare(repo);
  using screen = openScreen(qwen, "--approval-mode", "auto-edit");
  const ended = async (turn: number) => {
    await boardShows(repo, { ...IDLE, turns: turn });
    return repo.json("show");
  };

  const slow = gate(repo);
  const command = `echo agent >> shared.txt; echo made > made.txt; ${slow.command}`;
  await screen.type("Ask first", write(`${repo.root}/first.txt`, "first\n"), shell(command));
  await expectWaitThenWork(repo, slow, "run_shell_command", waitingFor("permission"), () => {
    editByHand(repo);
    return answer(screen);
  });
  expect((await ended(1)).outcome).toBe("completed");
  expectEditsToSurviveUndo(repo, true);
  repo.json("redo");

  await screen.type("Be refused", write(`${repo.root}/second.txt`, "second\n"), shell("touch never.txt"));
  await screen.shows("Yes, allow");
  screen.press("Escape");
  expect((await ended(2)).outcome).toBe("interrupted");
  await screen.type("/undo");
  await screen.shows(/\/resume [\w-]{36}/);
  expect([repo.exists("second.txt"), repo.exists("first.txt")]).toEqual([false, true]);
  await screen.type(/\/resume [\w-]{36}/.exec(screen.text())[0]);
  await screen.waitFor(() => !screen.text().includes("Be refused"));

  await screen.type("Soon rewound", say("Forget me."));
  await ended(2);
  expect(sent(qwen)).toMatch(/Ask first.*Soon rewound/);
  expect(sent(qwen)).not.toContain("Be refused");
  await screen.rewindLastTurn();
  await screen.type("Fail now", { status: 400, message: "Scripted refusal" });
  await screen.waitFor(() => repo.json("show").outcome === "failed");
  expect(repo.json("show").error.message).toContain("Scripted refusal");
  const turns = repo.json("timeline").turns.filter(({ reverted }) => !reverted);
  expect(turns.map(({ preview, rewound }) => [preview, Boolean(rewound)])).toEqual([
    ["Ask first", false],
    ["Soon rewound", true],
    ["Fail now", false],
  ]);
  expect([repo.json("sessions").sessions.length, repo.json("status").faults]).toEqual([1, []]);
});

test("a sub-agent is recorded and counted, and its own fork joins the family and reaches the MCP server", async () => {
  await using qwen = new Qwen();
  const { repo, model } = qwen;
  repo.json("init", "--mcp", "--agent", "qwen");
  model.script("Inner job", shell("echo deep > deep.txt"), say("Inner done."));
  await qwen.ask("Delegate", call("agent", { description: "A job", prompt: "Inner job", run_in_background: false }));
  expect(spoken(repo, "1", "--sub-agent", "1")).toEqual([
    "user_message: Inner job",
    "tool: run_shell_command",
    "agent_message: Inner done.",
  ]);
  expect(repo.json("show").usage.output).toBe(model.requests.length * USAGE.output);
  expect(repo.run("diff", "1").stdout).toContain("+deep");

  const { session } = repo.json("status");
  const { argv, directory } = repo.json("resume");
  const list = call("tool_call", { name: "mcp__mendcode__list_sessions", arguments: {} });
  await qwen.run({ argv: [...argv, "--fork-session"], directory }, "Aside", [list]);
  expect(sent(qwen).replaceAll("\\", "")).toContain('"title":"Aside","access":"own"');
  expect(repo.json("session", "show")).toMatchObject({ parent: session, turns: 2 });
});

test("under `send` it is allowed no more than its user's settings say", async () => {
  await using rig = rigFor("qwen");
  const { repo } = rig;
  editSettings(repo, `${repo.home}/.qwen/settings.json`, { permissions: {} });
  rig.script("Opening", { shell: "touch one.txt" });
  const { stderr } = await start(repo, "send", "Opening", "--agent", "qwen").done;
  expect([stderr.includes("did not allow: run_shell_command"), repo.exists("one.txt")]).toEqual([true, false]);
});
