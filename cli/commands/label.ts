import { labelTurn } from "../../core/organise/label";
import { command, openConfigured } from "../framework/command";
import { inert } from "../terminal/ui";

export default command({
  usage: "[TEXT] [--turn TURN]",
  details: "A label names its turn wherever a TURN is asked for. With no text, the label is removed.",
  maxArgs: 1,
  options: { turn: { value: "TURN", help: "The turn to label (default: the newest live one)" } },
  examples: ["mendcode label 'tests pass'", "mendcode label --turn 3"],
  async run({ host, ui, args: [text], flags }) {
    const result = labelTurn(await openConfigured(host), { session: flags.session, turn: flags.turn, text });
    ui.result(result, () => [
      result.label ? `Labelled turn ${result.turn}: ${inert(result.label)}` : `Turn ${result.turn} has no label now.`,
    ]);
  },
});
