import { handoff } from "../../core/family/handoff";
import { command, openConfigured, UsageError } from "../command";
import { showHandover } from "../render/handover";

export default command({
  usage: "GOAL",
  details:
    "The new session shares the files and becomes the current one. Its agent starts with an empty conversation\nand a digest. The goal is kept as its draft, and nothing is sent.",
  maxArgs: 1,
  options: {},
  examples: ["mendcode handoff 'Now write the tests'"],
  async run({ host, ui, args: [goal], flags }) {
    if (goal === undefined) throw new UsageError("Say what the new session is for.");
    const made = handoff(await openConfigured(host), goal, flags.session);
    ui.result(made, () => [`Handed off to session ${made.session}.`, showHandover(made) ?? ""].filter(Boolean));
    ui.hint("Open it with `mendcode resume`, or with another agent by adding --agent.");
  },
});
