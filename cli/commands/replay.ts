import { writeFileSync } from "node:fs";
import { nameUpToFive } from "../../core/base/errors";
import { openWorkspace } from "../../core/record/lock";
import { type CheckOptions, checkTurns, liveTurnsOf, notRun } from "../../core/replay/check-turns";
import { findJournal, replayJournal } from "../../core/replay/journal";
import { branchReplayJson, replayJson } from "../../core/replay/json";
import { replayBranch, replayFile, requireCommit, type Selected } from "../../core/replay/select";
import { fails, isSound, type SessionReport } from "../../core/replay/verdict";
import type { Workspace } from "../../core/store/workspace";
import { inFolderOf } from "../../git/base/disk";
import { resolve } from "../../git/platform/paths";
import { type Context, command, exclusive, UsageError } from "../framework/command";
import { conclusions, showConclusion, showResult } from "../render/replay/checks";
import { showHeader, showTranscript, showVerdict } from "../render/replay/journal";
import { junitXml } from "../render/replay/junit";
import { markdownSummary } from "../render/replay/summary";
import { CHECK_OPTIONS, checkOf, requireFiles, type TypedCheck, withPlan } from "../shared/check-options";
import { columnsOf } from "../terminal/text";

const OPTIONS = {
  ...CHECK_OPTIONS,
  "fail-fast": { help: "Stop a session at its first failing turn" },
  onto: { value: "REV", help: "Re-apply the turns' changes on this commit, and name the first that conflicts" },
  branch: { value: "NAME", help: "Every session that worked on this branch, or whose work was committed to it" },
  base: { value: "REV", help: "What the branch started from (default: the default branch)" },
  head: { value: "REV", help: "The tip of a branch from another repository, whose name may mean another here" },
  strict: { help: "Also exit 1 if the result does not match the live session's fingerprint" },
  junit: { value: "FILE", help: "Write the results as JUnit XML" },
  summary: { value: "FILE", help: "Write a Markdown summary, as for a pull request" },
  full: { help: "Show whole tool calls, and the conversation of undone turns" },
  quiet: { short: "q", help: "Leave the transcript out" },
} as const;

type ReplayContext = Context<typeof OPTIONS>;

interface Selection {
  selected: Selected[];
  /** Absent for a file. */
  workspace?: Workspace;
  unreadable?: string[];
}

async function select({ host, ui, args: [name], flags }: ReplayContext): Promise<Selection> {
  if (name !== undefined && (flags.branch ?? flags.session) !== undefined)
    throw new UsageError(
      `"${name}" and --${flags.branch === undefined ? "session" : "branch"} cannot be used together.`,
    );
  const replay = name === undefined ? undefined : replayFile(host, name);
  if (replay && (flags.exec ?? flags.onto) !== undefined) {
    const hint = "In a clone that has the session, name it by its id.";
    throw new UsageError(`--${flags.exec ? "exec" : "onto"} needs a session's files, and a recording has none.`, hint);
  }
  if (replay) return { selected: [{ replay }] };
  const workspace = await openWorkspace(host);
  const { repository } = workspace;
  if (flags.branch === undefined) {
    const journal = findJournal(repository, name ?? flags.session);
    return { workspace, selected: [{ replay: replayJournal(repository.objects, journal) }] };
  }
  const { selected, notes, unreadable } = await replayBranch(repository, {
    name: flags.branch,
    base: flags.base,
    head: flags.head,
  });
  for (const note of notes) ui.remark(`note: ${note}`);
  if (unreadable.length > 0)
    ui.remark(`error: Some sessions cannot be read, and may belong to the branch: ${nameUpToFive(unreadable)}.`);
  else if (selected.length === 0) ui.print(`No session has worked on ${flags.branch}.`);
  return { workspace, selected, unreadable };
}

/** Prints as it goes, since a check can take minutes a turn. */
async function goThrough(
  { host, ui, flags }: ReplayContext,
  workspace: Workspace | undefined,
  { replay, reason }: Selected,
  options: (Omit<CheckOptions, "check"> & { check?: TypedCheck }) | undefined,
): Promise<SessionReport & Selected> {
  const { colors } = ui;
  const print = (lines: () => string[]) => !ui.isJson && lines().forEach((line) => void ui.print(line));
  const source = workspace ? "repository" : "file";
  const report = { replay, reason, source, results: liveTurnsOf(replay).map(notRun) } as const;
  const isBrief = flags.quiet || options || reason;
  print(() => [
    ...showHeader(replay, colors),
    ...(isBrief ? [] : showTranscript(replay.turns, flags.full ?? false, colors)),
    "",
    ...showVerdict(report),
  ]);
  if (!workspace || !options || !isSound(replay)) return report;
  ui.print("");
  const checks = await checkTurns(workspace, replay, {
    ...options,
    check: options.check && (await withPlan(options.check, { host, ui, flags }, workspace, replay)),
    onResult: (result) => print(() => showResult(result, columnsOf(ui, host.env), colors)),
  });
  print(() => conclusions(checks).flatMap((conclusion) => showConclusion(conclusion, colors)));
  return { ...report, ...checks };
}

export default command({
  usage: "[SESSION|REF|FILE] [--branch NAME] [--exec CMD] [--onto REV] [--strict]",
  details:
    "Rebuilds a session from its journal alone, twice, and checks it. FILE is from `export --format jsonl`, or - for stdin.\n" +
    "Exits 1 on damage, if the two folds disagree, or if a turn fails or conflicts. Your checkout is never touched.",
  maxArgs: 1,
  options: OPTIONS,
  examples: [
    "mendcode replay",
    "mendcode replay bug.jsonl --strict",
    "mendcode replay --setup 'npm ci' --exec 'npm test'",
    "mendcode replay --branch feature --onto origin/main --summary replay.md",
  ],
  async run(context) {
    const { host, ui, flags } = context;
    exclusive(flags, "branch", "session");
    const stray = (["base", "head"] as const).find((name) => flags[name] !== undefined);
    if (stray && flags.branch === undefined) throw new UsageError(`--${stray} needs --branch.`);
    if (flags.branch === "") throw new UsageError("--branch was given an empty name.");
    const check = checkOf(flags);
    const { workspace, selected, unreadable } = await select(context);
    const onto = workspace && flags.onto !== undefined ? requireCommit(workspace.repository, flags.onto) : undefined;
    const options = check || onto ? { check, onto, failFast: flags["fail-fast"] } : undefined;
    for (const { replay, reason } of selected) if (options && !reason && isSound(replay)) requireFiles(replay);
    const save = (name: string | undefined, text: () => string) => {
      const file = name === undefined ? undefined : resolve(host.cwd, name);
      if (file) inFolderOf(file, () => writeFileSync(file, text()));
    };
    // A path that cannot be written is better found before the checks than after them.
    for (const name of [flags.junit, flags.summary]) save(name, () => "");
    const reports: (SessionReport & Selected)[] = [];
    for (const session of selected) {
      if (reports.length > 0) ui.print("");
      reports.push(await goThrough(context, workspace, session, options));
    }
    const isStrict = flags.strict ?? false;
    save(flags.junit, () => junitXml(reports, isStrict));
    save(flags.summary, () => markdownSummary(reports, flags, isStrict));
    const json = () =>
      flags.branch === undefined
        ? reports.map((report) => replayJson(report, !flags.quiet && !options))[0]
        : branchReplayJson(flags.branch, reports, unreadable);
    if (ui.isJson) ui.result(json(), () => []);
    return unreadable?.length || reports.some((report) => fails(report, isStrict)) ? 1 : 0;
  },
});
