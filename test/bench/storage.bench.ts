/** What turns of many calls take on disk. The hooks run in this process, since there are 22,000 of them. */

import { handleHook } from "../../core/hooks/hook";
import { isPackingDue } from "../../core/upkeep/auto-pack";
import { HookSession } from "../support/agents/hooks";
import { open } from "../support/samples/git-layer";
import { BINARY, type Sandbox, sandbox } from "../support/sandbox";
import { bytesIn } from "../support/scenarios/database";
import { PAIRS, Pairs, peakMegabytes, type Row, timeProcess, WARM_UP } from "./timing";

const TURNS = 1000;
const CALLS = 10;
const FILES = 700;
const AT_MOST_KB = 15;

const fileOf = (number: number) => `src/${(number % FILES) % 47}/${number % FILES}.ts`;

/** Each call is a shell command that rewrites one small file. */
async function recordTurn(repo: Sandbox, agent: HookSession, turn: number): Promise<void> {
  const host = { cwd: repo.root, env: repo.env, now: Date.now, uuid: () => crypto.randomUUID() };
  const hook = (event: string, fields: object) =>
    handleHook(host, {
      agent: "claude",
      announcesCalls: true,
      readPayload: () => agent.payload(event, fields),
      print: () => {},
      run: () => {
        throw new Error("no prompt is a command");
      },
    });
  agent.promptId = crypto.randomUUID();
  await hook("UserPromptSubmit", { prompt: `Turn ${turn}` });
  agent.row("user", `Turn ${turn}`);
  for (let call = turn * CALLS; call < (turn + 1) * CALLS; call++) {
    const id = `toolu_${crypto.randomUUID().replaceAll("-", "").slice(0, 24)}`;
    const input = { command: `echo 'Call ${call}' >${fileOf(call)}` };
    const fields = { tool_name: "Bash", tool_input: input, tool_use_id: id };
    agent.row("assistant", [{ type: "tool_use", id, name: "Bash", input }]);
    await hook("PreToolUse", fields);
    repo.write({ [fileOf(call)]: `Call ${call}\n` });
    await hook("PostToolUse", fields);
    agent.row("user", [{ type: "tool_result", tool_use_id: id, content: "" }]);
  }
  agent.row("assistant", [{ type: "text", text: "Done." }]);
  await hook("Stop", { last_assistant_message: "Done." });
}

function statusAgainstOneTurn(repo: Sandbox): Row[] {
  using short = sandbox({ "a.txt": "a\n" });
  short.turn("One", { "a.txt": "b\n" });
  const pairs = new Pairs();
  for (let round = 0; round < WARM_UP + PAIRS; round++)
    pairs.add(
      "status ÷ status of one turn",
      timeProcess(repo, [BINARY, "status"]),
      timeProcess(short, [BINARY, "status"]),
    );
  return pairs.rows(1.5);
}

export default async (): Promise<Row[]> => {
  using repo = sandbox(Object.fromEntries(Array.from({ length: FILES }, (_, at) => [fileOf(at), `${at}\n`])));
  repo.git("gc", "--quiet");
  const before = bytesIn(repo);
  const kilobytesPerTurn = () => (bytesIn(repo) - before) / 1000 / TURNS;
  const agent = new HookSession(repo);
  const repository = open(repo);
  let packerPeak = 0;
  for (let turn = 0; turn < TURNS; turn++) {
    await recordTurn(repo, agent, turn);
    // The files that the hooks opened are closed only between tasks.
    await Bun.sleep(0);
    if (isPackingDue(repository)) packerPeak = Math.max(packerPeak, peakMegabytes(repo, [BINARY, "gc", "--auto"]));
  }
  const { turns, faults } = repo.json("status");
  if (turns !== TURNS || faults.length > 0)
    throw new Error(`the hooks did not record the turns: ${JSON.stringify(faults)}`);
  const rows: Row[] = [
    { measure: "KB a turn, packed in the background only", value: kilobytesPerTurn() },
    { measure: "the background's peak memory, MB", value: packerPeak },
    { measure: "gc's peak memory, MB", value: peakMegabytes(repo, [BINARY, "gc"]) },
    { measure: "KB a turn with its content, after gc", value: kilobytesPerTurn(), atMost: AT_MOST_KB },
  ];
  repo.json("undo", `${TURNS}`, "--part", `${CALLS}`);
  if (repo.read(fileOf(TURNS * CALLS - 2)) !== `Call ${TURNS * CALLS - 2}\n`)
    throw new Error("the steps were not kept");
  return [...rows, ...statusAgainstOneTurn(repo)];
};
