import { nameSession } from "../../core/model/session-name";
import { agentNames, choose, loadAgent } from "../../core/send/agents";
import { ChatSession, lastWorkedIn } from "../../core/send/chat-session";
import { requireText } from "../../core/send/send";
import { findSessionId } from "../../core/store/sessions";
import { previewWorkspace } from "../../core/store/workspace";
import { command, exclusive, openConfigured, UsageError } from "../framework/command";
import { hasScreen } from "../shared/picker";
import { ALLOW_OPTION, permissionsOf } from "../shared/sending";
import { isTerminal } from "../terminal/ui";

export default command({
  usage: "[--continue | --fork] [--agent A] [--model M] [--prompt TEXT | --initial-message TEXT]",
  details:
    "Starts a new session, or opens the one that --session names. Each prompt is a `send`. Type /help there for the\n" +
    "keys and commands. An unsent input is kept as the draft. `mendcode --continue` and the like mean `chat`.",
  maxArgs: 0,
  options: {
    continue: { help: "Open the session that was last worked in" },
    fork: { help: "Open a fork of that session" },
    agent: { value: "A", help: `${agentNames().join(", ")} or an ACP agent (default: the session's own)` },
    model: { value: "M", help: "The model, by the agent's name for it. The session keeps it" },
    prompt: { value: "TEXT", help: "Send this at once" },
    "initial-message": { value: "TEXT", help: "Only put this in the input" },
    allow: ALLOW_OPTION,
  },
  examples: [
    "mendcode chat",
    "mendcode --continue",
    "mendcode chat --fork --agent codex --prompt 'Try it with a cache'",
  ],
  async run({ host, ui, flags }) {
    exclusive(flags, "continue", "fork");
    exclusive(flags, "continue", "session");
    exclusive(flags, "prompt", "initial-message");
    const { prompt, fork: isFork, "initial-message": initial } = flags;
    const allow = permissionsOf(flags.allow);
    if (prompt !== undefined) requireText(prompt);
    if (!(await hasScreen(ui, host.env)) || !(await isTerminal(1)))
      throw new UsageError(
        ui.isJson ? "`chat` has no JSON form." : "`chat` needs a terminal.",
        "`mendcode send` runs one turn without one.",
      );

    const isNew = !flags.continue && !isFork && flags.session === undefined;
    const here = await (isNew ? previewWorkspace(host) : openConfigured(host));
    if (here.problem) throw here.problem;
    const named = flags.session === undefined ? undefined : findSessionId(here.repository, flags.session);
    const session = new ChatSession(host, { id: isNew ? undefined : (named ?? lastWorkedIn(here)), isFork });
    const journal = await session.journal();
    const asked = { agent: flags.agent, model: flags.model };
    const choice = await choose(here, journal, asked);
    await loadAgent(here.config, choice.agent);

    const [{ Chat }, { earlierTurns }, { default: picocolors }] = await Promise.all([
      import("./chat"),
      import("./opening"),
      import("picocolors"),
    ]);
    const name = journal
      ? `${isFork ? "A fork of session" : "Session"} ${nameSession(journal.state)}`
      : "A new session";
    const heading = `${name}, in ${(journal ?? here).repository.root}`;
    const start = { choice, asked, allow, heading, earlier: journal ? earlierTurns(journal) : [], prompt, initial };
    return new Chat(host, picocolors.createColors(ui.isColored), session, start).run();
  },
});
