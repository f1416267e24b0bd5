import { changesJson } from "../../core/changes/json";
import { commitTurns, type MadeCommit } from "../../core/ship/commit";
import { nameTurns } from "../../core/store/find-turn";
import { command, exclusive, openConfigured, UsageError } from "../framework/command";
import { showStat } from "../render/patch";
import { worktreePaths } from "../shared/paths";
import { indent } from "../terminal/text";
import { type Colors, inert, isTerminal } from "../terminal/ui";

function commitLines({ commit, turns, message, patches }: MadeCommit, colors: Colors): string[] {
  const named = nameTurns(turns);
  const heading = commit
    ? [`Committed ${named} as ${colors.yellow(commit.slice(0, 7))}: ${inert(message.split("\n", 1)[0] ?? "")}`]
    : [`Would commit ${named}:`, "", ...indent(inert(message), "    "), ""];
  return [...heading, ...showStat(patches, colors)];
}

export default command({
  usage: "[RANGE] [-m MESSAGE | --each] [--trailer] [--dry-run] [-- PATH…]",
  details:
    "Commits the turns' own changes to the current branch, by default all that are not committed yet. Your own\n" +
    "edits, other sessions' work and what is staged stay as they are. It runs `git commit`, so your hooks apply.\n" +
    "The message is drafted from the prompts and replies, and on a terminal opens in git's editor.",
  maxArgs: 1,
  takesRest: true,
  options: {
    message: { short: "m", value: "MESSAGE", repeats: true, help: "Use this message. Several are its paragraphs" },
    each: { help: "Make one commit for each turn" },
    trailer: { help: "Add an Assisted-by: AGENT:MODEL trailer" },
    signoff: { help: "Add your Signed-off-by trailer" },
    "no-verify": { help: "Skip the pre-commit and commit-msg hooks" },
    "no-edit": { help: "Take the drafted message as it is" },
    "dry-run": { help: "Show the commits and make none" },
  },
  examples: ["mendcode commit", 'mendcode commit 2..4 -m "Add login"', "mendcode commit --each --trailer"],
  async run({ host, ui, args: [range], rest, flags }) {
    exclusive(flags, "message", "each");
    const message = flags.message?.join("\n\n");
    const { session, each, trailer, "dry-run": dryRun } = flags;
    if (message?.trim() === "") throw new UsageError("The message is empty.");
    const workspace = await openConfigured(host);
    const edits = message === undefined && !flags["no-edit"] && (await ui.canPrompt()) && (await isTerminal(1));
    const paths = worktreePaths(workspace, rest);
    const settings = { edits, signOff: flags.signoff, noVerify: flags["no-verify"] };
    const result = await commitTurns(workspace, { session, range, paths, message, each, trailer, dryRun, ...settings });
    const commits = result.commits.map(({ patches, ...commit }) => ({ ...commit, changes: changesJson(patches) }));
    ui.result({ ...result, commits, dryRun }, () => [
      ...result.commits.flatMap((commit, at) => [...(at > 0 ? [""] : []), ...commitLines(commit, ui.colors)]),
      ...result.notes.map((note) => `note: ${inert(note)}`),
    ]);
  },
});
