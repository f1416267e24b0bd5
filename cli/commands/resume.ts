import { ADAPTERS, requireAdapter } from "../../core/agents/registry";
import { shellWords } from "../../core/base/shell-words";
import { resumeJson } from "../../core/resume/json";
import { mayRepeat } from "../../core/resume/reopen";
import { prepareResume } from "../../core/resume/resume";
import { command, openConfigured } from "../framework/command";
import { showHandover } from "../render/handover";
import { openAgent, showAcrossReopening } from "../shared/open-agent";
import { isTerminal } from "../terminal/ui";

export default command({
  usage: "[SESSION] [--agent AGENT] [--drop-reasoning] [--print] [-- AGENT ARGS…]",
  details:
    "The agent remembers exactly the live turns. Its own log is never changed: if that holds undone turns or is gone,\na new one is written from the record. Turns made by other agents reach it as a digest.",
  maxArgs: 1,
  takesRest: true,
  options: {
    agent: { value: "AGENT", help: `Move the session to: ${ADAPTERS.map(({ name }) => name).join(", ")}` },
    "drop-reasoning": { help: "Leave out the reasoning so far, which the model refuses after a change of account" },
    print: { help: "Get it ready, and print the command instead of running it" },
  },
  examples: ["mendcode resume", "mendcode resume 3fa9c1 --agent codex", "mendcode resume -- --model opus"],
  async run({ host, ui, args: [name], rest, flags }) {
    const workspace = await openConfigured(host);
    let ready = await prepareResume(workspace, {
      session: name ?? flags.session,
      agent: flags.agent,
      dropReasoning: flags["drop-reasoning"],
    });
    let agentArgs: readonly string[] = rest;
    for (;;) {
      const json = resumeJson(ready, agentArgs);
      const { directory, argv, env = {}, notes, handover, draft } = json;
      for (const note of [...notes, showHandover(handover), draft && `Unsent prompt: ${draft}`])
        if (note && !ui.isJson) ui.remark(note);
      if (flags.print || ui.isJson) {
        const variables = Object.entries(env).map(([name, value]) => `${name}=${shellWords([value])} `);
        ui.result(json, () => [[`cd ${shellWords([directory])} && ${variables.join("")}${shellWords(argv)}`]]);
        return 0;
      }
      const ended = await openAgent(workspace, json, mayRepeat(rest) && (await isTerminal(0)));
      if (typeof ended === "number") return ended;
      try {
        // The agent's own log would end with the answer to an earlier command.
        const reopening = { session: ended.session, agent: ready.agent, afresh: true };
        ready = { ...(await prepareResume(await openConfigured(host), reopening)), draft: undefined };
      } catch (error) {
        // The agent is gone, and has not shown what the undo did.
        ui.remark(ended.answer);
        throw error;
      }
      const { argsInMode } = await requireAdapter(ready.agent).launcher();
      if (ended.permissionMode && argsInMode) agentArgs = argsInMode(rest, ended.permissionMode);
      await showAcrossReopening(ui, host, ready, ended.answer);
    }
  },
});
