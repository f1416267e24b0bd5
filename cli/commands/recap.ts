import { type RecapJson, recap } from "../../core/drivers/engine/recap";
import { repairAndOpen } from "../../core/record/open-session";
import { command, openConfigured } from "../framework/command";
import { inert } from "../terminal/ui";

export default command({
  usage: "[SESSION] [--refresh] [--model M]",
  details:
    "Sends the last 24,000 characters of the conversation to engine.smallModel, or else engine.model.\n" +
    "The recap is kept until the conversation changes.",
  maxArgs: 1,
  options: {
    refresh: { help: "Write a new recap even if there is one" },
    model: { value: "M", help: "Use this model, as PROVIDER/MODEL" },
  },
  examples: ["mendcode recap", "mendcode recap 3fa9c1 --refresh"],
  async run({ host, ui, args, flags: { session, refresh, model } }) {
    const workspace = await openConfigured(host);
    const journal = repairAndOpen(workspace, args[0] ?? session);
    const result = await recap(workspace, journal, { refresh, model, onRetry: (notice) => ui.remark(notice) });
    ui.result({ session: journal.id, ...result } satisfies RecapJson, () => [inert(result.text)]);
  },
});
