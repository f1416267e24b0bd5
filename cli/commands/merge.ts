import { shellWords } from "../../core/base/shell-words";
import { mergeJson } from "../../core/forks/json";
import { type Merge, merge } from "../../core/forks/merge";
import { lastingWorkspace } from "../../core/forks/remove-worktree";
import { nameSession } from "../../core/model/session-name";
import { type CleanedUp, cleanUpFork, restOfFanout } from "../../core/organise/clean-up";
import { nameTurns } from "../../core/store/find-turn";
import type { Journal } from "../../core/store/journal";
import type { Workspace } from "../../core/store/workspace";
import { quotePath } from "../../git/base/quote-path";
import { type Context, command, exclusive, openConfigured, UsageError } from "../framework/command";
import { showCleanedUp } from "../render/checkout";
import { headline, showFiles } from "../render/report";
import { nameSessionById } from "../render/session-name";
import { count } from "../terminal/text";
import { type Colors, inert, type Lines, type Ui } from "../terminal/ui";

const OPTIONS = {
  into: { value: "SESSION", help: "Merge into this session of the family (default: the fork's parent)" },
  "context-only": { help: "Bring the conversation and leave the files" },
  markers: { help: "Merge despite conflicts, and mark them in the files" },
  "dry-run": { help: "Show the diff and change nothing" },
  clean: { help: "Then remove the fork's worktree and settle the fork" },
  others: { help: "With --clean: do so for the rest of its fan-out too, without asking" },
  ignored: { help: "With --clean: also delete ignored files that were changed there" },
} as const;

function showMerge({ repository }: Workspace, report: Merge, colors: Colors, dryRun: boolean | undefined): Lines {
  const { turn, turns, directory, contextOnly } = report;
  const [source, target] = [report.source, report.session].map((id) => nameSessionById(repository, id));
  if (turns.length === 0) return [`Fork ${source} has no turn that ${target} does not have already.`];
  const what = `${contextOnly ? "the conversation of " : ""}${nameTurns(turns.map(({ number }) => number))}`;
  const where = contextOnly || directory === repository.root ? "" : `, in ${quotePath(directory)}`;
  return [
    `${headline(report, dryRun, "merge", "merged")} ${what} of ${source} into ${target}${turn ? ` as turn ${turn}` : ""}${where}`,
    ...showFiles(report, colors, dryRun, "merge"),
  ];
}

async function wantsRestCleaned(ui: Ui, rest: readonly Journal[]): Promise<boolean> {
  if (!(await ui.canPrompt())) return false;
  const { confirm } = await import("@clack/prompts");
  ui.remark(["The rest of its fan-out:", ...rest.map(({ state }) => `  ${inert(nameSession(state))}`)].join("\n"));
  const message = "Remove their worktrees and settle them too? They keep their turns.";
  return (await confirm({ message, output: process.stderr })) === true;
}

/** Prints as it goes, since there may be a question on the way. */
async function cleanUp({ ui, flags }: Context<typeof OPTIONS>, home: Workspace, report: Merge): Promise<CleanedUp[]> {
  const cleaned: CleanedUp[] = [];
  const clean = async (session: string, reason: string) => {
    const result = await cleanUpFork(home, session, reason, flags.ignored ? "ignored" : "rebuildable");
    for (const line of showCleanedUp(result, nameSessionById(home.repository, session))) ui.print(line);
    cleaned.push(result);
  };
  await clean(report.source, `merged into ${report.session}`);
  const rest = restOfFanout(home, report.source, report.session);
  if (rest.length === 0) return cleaned;
  if (flags.others ?? (await wantsRestCleaned(ui, rest))) {
    for (const { id } of rest) await clean(id, `${report.source} was merged in its place`);
  } else {
    const into = flags.into === undefined ? [] : ["--into", report.session.slice(0, 6)];
    const same = [report.source.slice(0, 6), ...into, ...(flags["context-only"] ? ["--context-only"] : [])];
    const again = `mendcode merge ${same.join(" ")} --clean --others`;
    ui.hint(`Its fan-out has ${count(rest.length, "more fork")}. To clear up, run \`${again}\`.`);
  }
  return cleaned;
}

export default command({
  usage: "[FORK] [--into SESSION] [--context-only] [--markers] [--dry-run | --clean [--others] [--ignored]]",
  details:
    "Brings the fork's turns since its branch point, or since its last merge. The files are merged in the target's\n" +
    "worktree, as a turn that `undo` takes back. A digest of the conversation goes to the model with the target's\n" +
    "next prompt. No model is called. --clean also takes a fork that is merged already, and exits 1 if one has to stay.",
  maxArgs: 1,
  options: OPTIONS,
  examples: [
    "mendcode merge 3fa9c1 --clean",
    "mendcode merge --context-only",
    "mendcode merge 3fa9c1 --into 77b0e2 --markers",
  ],
  async run(context) {
    const { host, ui, args, flags } = context;
    exclusive(flags, "context-only", "markers");
    exclusive(flags, "dry-run", "clean");
    const stray = flags.clean ? undefined : (["others", "ignored"] as const).find((name) => flags[name]);
    if (stray) throw new UsageError(`--${stray} needs --clean.`);
    const { session, into, markers, clean, "dry-run": dryRun, "context-only": contextOnly } = flags;
    const here = await openConfigured(host);
    const report = await merge(here, { session, fork: args[0], into, markers, contextOnly, dryRun, mayBeEmpty: clean });
    const target = nameSessionById(here.repository, report.session);
    if (!ui.isJson) ui.result(mergeJson(report, dryRun), () => showMerge(here, report, ui.colors, dryRun));
    // This command may run in a worktree that is about to go.
    const home = clean && (await lastingWorkspace(here));
    const cleaned = home ? await cleanUp(context, home, report) : undefined;
    if (ui.isJson) ui.result({ ...mergeJson(report, dryRun), cleaned }, () => []);
    if (!dryRun && report.digested > 0)
      ui.hint(`A digest reaches the model with the next prompt of session ${target}.`);
    if (home && cleaned?.some(({ directory }) => directory === here.repository.root))
      ui.hint(`This folder is gone: \`cd ${shellWords([home.repository.root])}\`.`);
    return cleaned?.some(({ error }) => error) ? 1 : 0;
  },
});
