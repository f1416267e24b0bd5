import { compact } from "../../core/drivers/engine/compact";
import { command, openConfigured } from "../framework/command";
import { indent, showTokens } from "../terminal/text";
import { inert } from "../terminal/ui";

export default command({
  usage: "[SESSION] [--model M]",
  details:
    "The built-in engine then gets the summary in place of these turns. The record and other agents are not affected.\n" +
    "Undoing or editing what the summary covers withdraws it.",
  maxArgs: 1,
  options: { model: { value: "M", help: "Summarise with this model, as PROVIDER/MODEL (default: engine.model)" } },
  examples: ["mendcode compact", "mendcode compact --model ollama/qwen3"],
  async run({ host, ui, args, flags: { session, model } }) {
    const workspace = await openConfigured(host);
    if (await ui.canPrompt()) ui.remark("Summarising…");
    const result = await compact(workspace, args[0] ?? session, { model, onRetry: (notice) => ui.remark(notice) });
    const { before, after } = result.tokens;
    ui.result(result, () => [
      `Compacted up to turn ${result.turn}, from about ${showTokens(before)} tokens to ${showTokens(after)}:`,
      ...indent(inert(result.summary)),
    ]);
  },
});
