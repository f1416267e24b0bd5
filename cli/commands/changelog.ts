import { userErrorOrThrow } from "../../core/base/errors";
import { markAllSeen, queryChangelog, type ShownRelease } from "../../core/changelog/changelog";
import { command } from "../framework/command";
import type { Colors } from "../terminal/ui";

function showRelease({ version, date, capabilities }: ShownRelease, { bold, dim, green }: Colors): string[] {
  return [
    bold(date ? `${version} (${date})` : "Not yet released"),
    ...capabilities.flatMap(({ text, commands, isNew }) => [
      `  ${text}${isNew ? ` ${green("(new)")}` : ""}`,
      ...(commands.length > 0 ? [dim(`    ${commands.map((line) => `\`mendcode ${line}\``).join(", ")}`)] : []),
    ]),
  ];
}

export default command({
  usage: "[--new]",
  details: "An entry is marked as new until this command has shown it to you once. That is kept in your data folder.",
  maxArgs: 0,
  options: { new: { help: "Show only what is new since you last looked" } },
  examples: ["mendcode changelog", "mendcode changelog --new"],
  async run({ host, ui, flags }) {
    const json = queryChangelog(host.env, { onlyNew: flags.new ?? false });
    const lines = json.releases.flatMap((release) => ["", ...showRelease(release, ui.colors)]).slice(1);
    ui.result(json, () => (lines.length > 0 ? lines : ["Nothing is new since you last looked."]));
    try {
      if (json.new > 0) markAllSeen(host.env);
    } catch (error) {
      ui.remark(`warning: These will be marked as new again. ${userErrorOrThrow(error).message}`);
    }
  },
});
