import { command, UsageError } from "../framework/command";
import { runHook } from "../shared/run-hook";

export default command({
  usage: "AGENT [--global] [--before-calls]",
  details: "`init` sets this up. It exits 0 whatever happens; `status` shows its faults.",
  maxArgs: 1,
  options: {
    global: { help: "It is in the user's settings: leave excluded and plain folders alone" },
    "before-calls": { help: "Hooks also run before tool calls, so changes between calls are not the agent's" },
  },
  examples: ["mendcode hook claude < payload.json"],
  async run({ host, args: [agent], flags }) {
    if (agent === undefined) throw new UsageError("Name the agent whose payload is on stdin.");
    const options = { agent, announcesCalls: flags["before-calls"] ?? false, isGlobal: flags.global ?? false };
    await runHook(options, undefined, host.cwd);
  },
});
