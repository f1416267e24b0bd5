import { handoff } from "../../core/forks/handoff";
import { command, openConfigured, UsageError } from "../framework/command";
import { showHandover } from "../render/handover";
import { nameSessionById } from "../render/session-name";
import { ATTACH_OPTION, attachmentsOf } from "../shared/sending";

export default command({
  usage: "GOAL [--attach FILE]",
  details:
    "The new session shares the files and becomes the current one. Its agent starts with an empty conversation\nand a digest. The goal is kept as its draft, and nothing is sent.",
  maxArgs: 1,
  options: { attach: ATTACH_OPTION },
  examples: ["mendcode handoff 'Now write the tests'"],
  async run({ host, ui, args: [goal], flags }) {
    if (goal === undefined) throw new UsageError("Say what the new session is for.");
    const message = { text: goal, attachments: attachmentsOf(host, flags.attach) };
    const workspace = await openConfigured(host);
    const made = handoff(workspace, message, flags.session);
    ui.result(made, () =>
      [
        `Handed off to session ${nameSessionById(workspace.repository, made.session)}.`,
        showHandover(made) ?? "",
      ].filter(Boolean),
    );
    ui.hint("Send the goal with `mendcode send --draft`, or open the agent with `mendcode resume`. Both take --agent.");
  },
});
