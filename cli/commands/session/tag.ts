import { COLORS } from "../../../core/model/organisation";
import { nameSession } from "../../../core/model/session-name";
import { tagSession } from "../../../core/organise/tags";
import { queryTags } from "../../../core/query/attached";
import { repairAndOpen } from "../../../core/record/open-session";
import { command, exclusive, openConfigured, UsageError } from "../../framework/command";
import { showTags } from "../../render/sessions";

export default command({
  usage: "[WORD…] [color:NAME] [--remove | --clear]",
  details: `Adds the words to its tags. With no arguments, shows them.\nColours: ${COLORS.join(", ")}, none.`,
  maxArgs: Number.POSITIVE_INFINITY,
  options: { remove: { help: "Take these tags off" }, clear: { help: "Take all tags and the colour off first" } },
  examples: ["mendcode session tag api auth color:red", "mendcode session tag --remove auth -s 3fa9c1"],
  async run({ host, ui, args: words, flags }) {
    exclusive(flags, "remove", "clear");
    if (flags.remove && words.length === 0)
      throw new UsageError("Name the tags to take off.", "--clear takes them all.");
    const workspace = await openConfigured(host);
    const mode = flags.remove ? "remove" : flags.clear ? "replace" : "add";
    const { state } =
      words.length > 0 || flags.clear
        ? tagSession(workspace, flags.session, { words, mode })
        : repairAndOpen(workspace, flags.session);
    ui.result(queryTags(state), () => [
      `Session ${nameSession(state)}: ${showTags(state, ui.colors).join("  ") || "no tags"}`,
    ]);
  },
});
