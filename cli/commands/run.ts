import { shellWords } from "../../core/base/shell-words";
import type { RunJson } from "../../core/hooks/json";
import { runAsTurn } from "../../core/hooks/run";
import { command, exclusive, openConfigured, UsageError } from "../framework/command";
import { nameSessionById } from "../render/session-name";
import { SPOOLED_NOTE } from "../render/turn";
import { writeAll } from "../terminal/ui";

export default command({
  usage: "[-m PROMPT] [--new] -- CMD…",
  details:
    "Needs no `init`. The command's output is shown and recorded, and its signals and exit status are passed on.\n" +
    "With --json its output goes to stderr.",
  maxArgs: 0,
  hintForExtraArgs: (args) => `Put -- before the command: mendcode run -- ${shellWords(args)}`,
  takesRest: true,
  options: {
    message: { short: "m", value: "PROMPT", help: "What the turn is for (default: the command)" },
    new: { help: "Start a new session" },
  },
  examples: [
    "mendcode run -m 'Format everything' -- npx prettier --write .",
    "mendcode run --new -- sh -c 'make && make fix'",
  ],
  async run({ host, ui, rest: argv, flags }) {
    if (argv.length === 0) throw new UsageError("Name the command to run, after `--`.");
    exclusive(flags, "new", "session");
    const workspace = await openConfigured(host, true);
    const {
      session,
      turn,
      outcome,
      exitCode,
      failure,
      warnings = [],
      isSpooled,
    } = await runAsTurn(workspace, {
      argv,
      prompt: flags.message,
      session: flags.session,
      isNew: flags.new,
      forward: (stream, chunk) => writeAll(stream === "stdout" && !ui.isJson ? 1 : 2, chunk),
    });
    ui.result({ session, turn, outcome, exitCode } satisfies RunJson, () => []);
    for (const warning of warnings) ui.remark(`warning: ${warning}`);
    if (isSpooled) ui.remark(SPOOLED_NOTE);
    if (failure) ui.remark(`warning: this turn has no snapshot, so its changes cannot be undone. ${failure}`);
    if (!ui.isJson)
      ui.remark(
        `Recorded turn ${turn} of session ${nameSessionById(workspace.repository, session)}${outcome === "completed" ? "" : ` (${outcome})`}.`,
      );
    return exitCode;
  },
});
