import { nameUpToFive, UserError } from "../../core/base/errors";
import { openWorkspace } from "../../core/record/lock";
import type { PurgeJson } from "../../core/upkeep/json";
import { type PurgeReport, purge } from "../../core/upkeep/purge/purge";
import { quotePath } from "../../git/base/quote-path";
import { command, UsageError } from "../framework/command";
import { CONFIRM_OPTIONS, confirmDeletion } from "../shared/confirm";
import { worktreePaths } from "../shared/paths";
import { readInput } from "../terminal/input";
import { count, table } from "../terminal/text";
import { inert } from "../terminal/ui";

/** Enough for any private key. A whole file is better purged by its path. */
const MAX_TEXT_KIB = 64;

function readText(): string {
  return readInput(undefined, MAX_TEXT_KIB, "Purge a whole file by its path.")
    .toString()
    .replace(/\r?\n$/, "");
}

function findings({ sessions, files, conversations, copies, protectedFiles, looseEnds }: PurgeReport): string[] {
  return table([
    ...sessions.map(({ id, title }) => ["  session", `${id}  ${inert(title)}`]),
    ...(files.length > 0 ? [["  files", nameUpToFive(files.map(quotePath))]] : []),
    ...(conversations > 0 ? [["  conversation", count(conversations, "turn")]] : []),
    ...(copies > 0 ? [["  safety copies", String(copies)]] : []),
    ...(protectedFiles ? [["  protected copies", nameUpToFive(protectedFiles.map(quotePath))]] : []),
    ...(looseEnds > 0 ? [["  unreachable", count(looseEnds, "git object")]] : []),
  ]);
}

function notes(report: PurgeReport): string[] {
  return report.notes.map((note) => `note: ${inert(note)}`);
}

export default command({
  usage: "[PATH…] [--text TEXT] [--dry-run | --yes]",
  details:
    "A path leaves every snapshot and copy, along with the tool calls that named it. Text becomes ‹purged›\n" +
    "wherever it was recorded, and a protected copy that holds it is deleted.\n" +
    "Your files, your own commits and the agents' logs are not touched.",
  maxArgs: Number.POSITIVE_INFINITY,
  options: {
    text: {
      value: "TEXT",
      help: "The text to take out; - reads it from stdin, which keeps it out of your shell's history",
    },
    ...CONFIRM_OPTIONS,
  },
  examples: ["mendcode purge config/keys.json", "pbpaste | mendcode purge --text - --yes"],
  async run({ host, ui, args, flags }) {
    if (args.length === 0 && flags.text === undefined) throw new UsageError("Name a path, or give --text.");
    if (flags.session !== undefined) throw new UsageError("purge covers every session, so it does not take --session.");
    const text = flags.text === "-" ? readText() : flags.text;
    const workspace = await openWorkspace(host);
    const target = { paths: worktreePaths(workspace, args), texts: text === undefined ? [] : [text] };
    // With nothing to ask, one pass both finds and purges.
    const isOnePass = flags.yes === true && !flags["dry-run"];
    const found = purge(workspace, target, !isOnePass);
    const preview = findings(found);
    if (flags["dry-run"]) {
      ui.result({ ...found, dryRun: true } satisfies PurgeJson, () =>
        preview.length > 0
          ? ["It is recorded in:", ...preview, ...notes(found)]
          : ["It is not in the recorded history."],
      );
      return;
    }
    if (preview.length === 0 && !flags.yes) {
      throw new UserError(
        "not_found",
        "It is not in the recorded history.",
        "A path is relative to the current folder, and text has to match exactly.",
      );
    }
    if (preview.length > 0) ui.print(["It is recorded in:", ...preview].join("\n"));
    await confirmDeletion(ui, flags.yes, "Take it out of all recorded history, for good?");
    const done = isOnePass ? found : purge(workspace, target, false);
    ui.result(done satisfies PurgeJson, () => [
      preview.length > 0 ? "Purged." : "It is not in the recorded history.",
      ...notes(done),
    ]);
    if (preview.length > 0)
      ui.hint("The agent's own logs and any pushed copies still hold it. Replace a secret that has been exposed.");
  },
});
