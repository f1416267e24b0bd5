/** The hook with a 50 MB transcript against one with a short one, and an idle hook against the binary's start-up. */
import { statSync } from "node:fs";
import { HookSession } from "../support/agents/hooks";
import { BINARY, type Sandbox, sandbox } from "../support/sandbox";
import { PAIRS, Pairs, timeProcess, WARM_UP } from "./timing";

const HOOK = [BINARY, "hook", "claude", "--before-calls"];

function sessionWithLog(repo: Sandbox, bytes: number): HookSession {
  const agent = new HookSession(repo);
  agent.prompt("Read it all");
  while (statSync(agent.log).size < bytes) agent.row("assistant", [{ type: "text", text: "Some text. ".repeat(2000) }]);
  agent.stop();
  return agent;
}

export default function benchTranscript() {
  using long = sandbox({ "a.txt": "a\n" });
  using short = sandbox({ "a.txt": "a\n" });
  const sides = [
    { repo: long, agent: sessionWithLog(long, 50e6) },
    { repo: short, agent: sessionWithLog(short, 0) },
  ];
  const pairs = new Pairs();
  for (let round = 0; round < WARM_UP + PAIRS; round++) {
    const pair = (event: string, fields: object) => {
      const [ours = 0, baseline = 0] = sides.map(({ repo, agent }) =>
        timeProcess(repo, HOOK, agent.payload(event, fields)),
      );
      pairs.add(`${event}: 50 MB ÷ short`, ours, baseline);
    };
    for (const { agent } of sides) agent.promptId = crypto.randomUUID();
    pair("UserPromptSubmit", { prompt: `Turn ${round}` });
    for (const { agent } of sides) {
      agent.row("user", `Turn ${round}`);
      agent.row("assistant", [{ type: "text", text: "Done." }]);
    }
    pair("Stop", { last_assistant_message: "Done." });
    const idle = timeProcess(short, HOOK, sides[1]?.agent.payload("PostToolUse", { tool_name: "Read" }));
    pairs.add("nothing to record ÷ --version", idle, timeProcess(short, [BINARY, "--version"]));
  }
  if (long.json("status").turns !== WARM_UP + PAIRS + 1) throw new Error("the hooks did not record the turns");
  return pairs.rows();
}
