import { userErrorOrThrow } from "../../../core/base/errors";
import { nameSession } from "../../../core/model/session-name";
import { findSession } from "../../../core/query/find-session";
import { type SessionModelJson, sessionModel, setSessionModel } from "../../../core/send/session-model";
import { command, openConfigured, UsageError } from "../../framework/command";
import { inert } from "../../terminal/ui";

function modelInWords({ agent, model, default: usual }: SessionModelJson): string {
  if (model) return `uses ${inert(model)} on ${agent}`;
  return `follows the default model of ${agent}${usual ? `, ${inert(usual)}` : ""}`;
}

/** A session that no agent has worked in may have none to go by. */
function unknownAgent(error: unknown): undefined {
  userErrorOrThrow(error);
}

export default command({
  usage: "[MODEL | --reset] [--agent AGENT]",
  details:
    "The model is that of the session's next prompts in `send` and `chat`. Those that are running or queued keep\n" +
    "theirs. With no arguments, it is shown.",
  maxArgs: 1,
  options: {
    reset: { help: "Follow the default again: engine.model, or the agent's own" },
    agent: { value: "AGENT", help: "The agent that the model is for (default: the session's own)" },
  },
  examples: ["mendcode session model", "mendcode session model ollama/qwen3", "mendcode session model --reset"],
  async run({ host, ui, args: [model], flags: { session, agent, reset } }) {
    if (model !== undefined && reset) throw new UsageError("Give a model or --reset, not both.");
    if (model?.trim() === "") throw new UsageError("The name of the model is empty.", "--reset follows the default.");
    const workspace = await openConfigured(host);
    const journal = findSession(workspace.repository, session);
    const isChange = model !== undefined || reset;
    const json = isChange
      ? await setSessionModel(workspace, journal, { agent, model })
      : await sessionModel(workspace, journal, agent);
    ui.result(json, () => [`Session ${nameSession(journal.state)} ${isChange ? "now " : ""}${modelInWords(json)}.`]);
    if (agent !== undefined && agent !== (await sessionModel(workspace, journal).catch(unknownAgent))?.agent)
      ui.hint(`That holds if the next prompt is sent with \`--agent ${agent}\`.`);
    if (!isChange && json.model) ui.hint("`mendcode session model --reset` follows the default again.");
  },
});
