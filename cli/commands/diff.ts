import { namePaths, UserError, unlessUserError } from "../../core/base/errors";
import { queryDiff, type TurnDiff } from "../../core/query/diff";
import { findSession } from "../../core/query/find-session";
import { requireRunning, selectTurns } from "../../core/query/select-turns";
import { isUnwatched } from "../../core/query/show-running";
import { repairAndOpen } from "../../core/record/open-session";
import { isRange, nameTurns } from "../../core/store/find-turn";
import type { Journal } from "../../core/store/journal";
import { lstatIfPresent } from "../../git/base/disk";
import { resolve } from "../../git/platform/paths";
import { type Context, command, type Options, openConfigured, UsageError } from "../framework/command";
import { showPatches, showStat } from "../render/patch";
import { showProtectedChanges } from "../render/protected";
import { glimpseSession } from "../shared/glimpse";
import { worktreePaths } from "../shared/paths";

const OPTIONS = {
  running: { help: "Only the turn that is running, as far as it has come" },
  worktree: { help: "Compare with the files as they are now" },
  "ignore-space": { short: "w", help: "Ignore changes to white space" },
  stat: { help: "Only count the files and lines" },
} as const satisfies Options;

type DiffContext = Context<typeof OPTIONS>;

/** Words after `--` that name turns and no file are turns, since a label may begin with a dash. */
function turnsAndPaths(
  { host, args, rest, flags }: DiffContext,
  journal: Journal,
): { names: string[]; paths: string[] } {
  const isFile = (word: string) => lstatIfPresent(resolve(host.cwd, word)) !== undefined;
  const namesTurns = (word: string) => unlessUserError(() => selectTurns(journal, word)) !== undefined;
  const isTurn = (word: string) => !isFile(word) && namesTurns(word);
  const areTurns = args.length + rest.length <= 2 && rest.every(isTurn);
  const names = areTurns ? [...args, ...rest] : args;
  const misplaced = names.find((word) => word !== "" && isFile(word) && !namesTurns(word) && word !== "..");
  if (misplaced)
    throw new UserError("not_found", `This session has no turn "${misplaced}".`, "Put `--` before a path.");
  if (flags.running && names.length > 0) throw new UsageError("Give either turns or --running.");
  if (names.length === 2 && flags.worktree) throw new UsageError("--worktree takes one turn or one range.");
  if (names.length === 2 && names.some((name) => isRange(journal, name)))
    throw new UsageError("Give one range, or two turns.", "Put `--` before a path.");
  return { names: flags.running ? [String(requireRunning(journal).number)] : names, paths: areTurns ? [] : rest };
}

function whyEmpty({ json }: TurnDiff, isComparison: boolean, limits: string): string {
  const butNew = json.protected ? ", apart from new ignored ones" : "";
  if (isComparison) return `The files are the same${limits}${butNew}.`;
  return `${nameTurns(json.turns).replace("t", "T")} changed no files${limits}${json.running ? " so far" : ""}${butNew}.`;
}

export default command({
  usage: "[RANGE | --running] [--worktree] [-w] [--stat] [-- PATH…]\nTURN TURN [-w] [--stat] [-- PATH…]",
  details:
    "What happened during a turn, or during the turns A..B, with both ends. The default is the running turn, or else the\n" +
    "newest; with --json, the newest that has ended. With two turns, from the files after the first to those after the\n" +
    "second. With --worktree, from after a turn, or from before a range, to the files as they are now; a range that\n" +
    "names its end then covers only the files that it changed.",
  maxArgs: 2,
  takesRest: true,
  highlights: true,
  options: OPTIONS,
  examples: ["mendcode diff", "mendcode diff 2..5 -w -- src", "mendcode diff --worktree", "mendcode diff 2 5 --stat"],
  async run(context) {
    const { host, ui, flags } = context;
    const workspace = await openConfigured(host);
    // A repair could record a turn, which a look at the worktree must not do.
    const journal = flags.worktree
      ? findSession(workspace.repository, flags.session)
      : repairAndOpen(workspace, flags.session);
    const {
      names: [first, second],
      paths,
    } = turnsAndPaths(context, journal);
    // A script that names no turn gets one that has ended, unless it asks for the running one.
    const prefersRunning = flags.running || !ui.isJson;
    const running = flags.worktree ? undefined : selectTurns(journal, second ?? first, prefersRunning).running;
    using worktree = flags.worktree && (await glimpseSession(workspace, journal.id));
    using now = running && isUnwatched(running) ? await glimpseSession(workspace, journal.id) : undefined;
    const ignoreSpace = flags["ignore-space"];
    const diff = queryDiff(journal, {
      first,
      second,
      worktree,
      prefersRunning,
      now,
      paths: worktreePaths(workspace, paths),
      ignoreSpace,
      withPatch: ui.isJson && !flags.stat,
    });
    const { json, patches, unrecorded, interrupted, afterCutOff } = diff;
    const protectedRows = showProtectedChanges(json.protected ?? [], ui.colors);
    const captured = () => (flags.stat ? showStat(patches, ui.colors) : [showPatches(patches, ui.colors)]);
    // Before the patch, where `git apply` and `patch` pass over them.
    ui.result(json, () => [...protectedRows, ...(patches.length === 0 && protectedRows.length > 0 ? [] : captured())]);
    if (json.running && !worktree && patches.length + protectedRows.length > 0)
      ui.hint(`Turn ${json.turns.at(-1)} is still running, so there may be more to come.`);
    if (interrupted.length > 0) ui.hint(`This includes what was done between the turns to ${namePaths(interrupted)}.`);
    if (afterCutOff.length > 0)
      ui.hint(
        `${namePaths(afterCutOff)} changed after a call was cut off, by that call or by you. ` +
          `\`mendcode diff ${json.turns.at(-1)} --worktree\` shows how.`,
      );
    if (unrecorded.length === 1) ui.hint(`Turn ${unrecorded[0]} has no snapshot, so what it changed is not known.`);
    else if (unrecorded.length > 1)
      ui.hint(`There is no snapshot of ${nameTurns(unrecorded)}, so what they changed is not known.`);
    else if (patches.length + protectedRows.length + afterCutOff.length === 0) {
      const limits = (paths.length > 0 ? ` in ${namePaths(paths)}` : "") + (ignoreSpace ? ", but for white space" : "");
      ui.hint(whyEmpty(diff, second !== undefined || worktree !== undefined, limits));
    }
  },
});
