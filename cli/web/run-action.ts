/** The page acts through the commands and their operations, so it has the same rules and messages as they do. */
import { parsePatch } from "diff";
import { UserError, userErrorOrThrow } from "../../core/base/errors";
import type { FilesJson } from "../../core/history/json";
import { showableIn } from "../../core/query/showable";
import { repairAndOpen } from "../../core/record/open-session";
import {
  applyDecisions,
  type Decision,
  hunksNamed,
  hunksToDecide,
  noteProgress,
  worthTelling,
} from "../../core/review/decide";
import { openReview } from "../../core/review/review";
import { commitTurns } from "../../core/ship/commit";
import { nameTurns } from "../../core/store/find-turn";
import { reviewStateOf } from "../../core/store/reviews";
import type { Host } from "../../core/store/workspace";
import type { FilePatch } from "../../git/diff/patch";
import fork from "../commands/fork";
import label from "../commands/label";
import merge from "../commands/merge";
import redo from "../commands/redo";
import switchCommand from "../commands/switch";
import undo from "../commands/undo";
import { type Command, type Context, type Options, openConfigured, UsageError } from "../framework/command";
import { showDecisions, showReviewProgress } from "../render/review";
import { type Lines, PLAIN, Ui } from "../terminal/ui";
import type { Action } from "./action";
import { type DiffSource, linesAsSource, sourcesOf } from "./diff-shelf";

export interface Output {
  /** What the command says. */
  lines: string[];
  /** Only in a dry run. */
  changes: DiffSource[];
  /** `--ignored` would overwrite protected files that are left as they are now. */
  leavesProtected?: boolean;
  /** A commit's message. */
  message?: string;
  /** The session or commit that was made. */
  made?: string;
}

export interface Place {
  host: Host;
  session: string;
  dryRun: true | undefined;
}

/** A patch is a nested list, which the page draws in its own way. */
function sentencesIn(lines: Lines): string[] {
  return [...lines].flatMap((line) => (typeof line === "string" && line !== "" ? line : []));
}

/** Collects what a command would print, and never lets it prompt. */
class CollectingUi extends Ui {
  json: Partial<FilesJson> & { session?: string } = {};
  readonly said: string[] = [];

  override result(json: CollectingUi["json"], lines: () => Lines): void {
    this.json = json;
    this.said.unshift(...sentencesIn(lines()));
  }

  override print(text: string): void {
    this.said.push(text);
  }

  override remark(text: string): void {
    this.said.push(text);
  }

  override async canPrompt(): Promise<boolean> {
    return false;
  }
}

function sourcesInPatch(patch: string): DiffSource[] {
  return parsePatch(patch).flatMap(({ oldFileName, newFileName, isCreate, isDelete, isRename, isBinary, hunks }) => {
    const [from, to] = [oldFileName, newFileName].map((name) => name?.replace(/^[ab]\//, ""));
    const path = isDelete ? from : to;
    if (path === undefined) return [];
    const lines = hunks.flatMap((it) => [
      `@@ -${it.oldStart},${it.oldLines} +${it.newStart},${it.newLines} @@`,
      ...it.lines,
    ]);
    const notes = [isCreate && "added", isDelete && "deleted", isBinary && "binary"].flatMap((note) => note || []);
    return { ...linesAsSource(path, lines, notes), renamedFrom: isRename ? from : undefined };
  });
}

async function runCommand<O extends Options>(
  host: Host,
  command: Command<O>,
  args: string[],
  flags: Context<O>["flags"],
): Promise<Output> {
  const ui = new CollectingUi(false);
  await command.run({ host, ui, args, rest: [], flags });
  const { patch, protected: results = [], session } = ui.json;
  return {
    lines: ui.said,
    changes: patch ? sourcesInPatch(patch) : [],
    leavesProtected: results.some(({ result }) => ["changed", "deleted", "occupied"].includes(result)),
    made: session,
  };
}

/** A dry run's patches read the files on disk, so their lines are taken at once. */
function sourcesNow(patches: readonly FilePatch[]): DiffSource[] {
  return sourcesOf(patches).map((source) => {
    const lines = source.lines && [...source.lines()];
    return { ...source, lines: lines && (() => lines) };
  });
}

/** The preview has the drafted message, whatever the user has typed since. */
async function commit({ host, session, dryRun }: Place, typed: string | undefined): Promise<Output> {
  const message = dryRun ? undefined : typed;
  if (message?.trim() === "") throw new UsageError("The message is empty.", "Write one. Nothing was committed.");
  const workspace = await openConfigured(host);
  const { branch } = workspace.repository.refs.head();
  const where = branch ? `on branch ${branch}` : "on a detached HEAD";
  const { commits, notes } = await commitTurns(workspace, { session, message, dryRun, paths: [] }).catch((thrown) => {
    const error = userErrorOrThrow(thrown);
    const aside = error.code === "git_failed" ? "Git and its hooks print in the terminal of `mendcode ui`. " : "";
    throw new UserError(error.code, error.message, aside + error.hint);
  });
  const lines = commits.map(({ commit: id, turns }) =>
    id ? `Committed ${nameTurns(turns)} as ${id.slice(0, 7)} ${where}` : `Would commit ${nameTurns(turns)} ${where}`,
  );
  return {
    lines: [...lines, ...notes.map((note) => `note: ${note}`)],
    changes: dryRun ? sourcesNow(commits.flatMap(({ patches }) => patches)) : [],
    message: commits[0]?.message,
    made: commits[0]?.commit ?? undefined,
  };
}

async function review({ host, session, dryRun }: Place, action: Action & { name: "review" }): Promise<Output> {
  const workspace = await openConfigured(host);
  const opened = openReview(repairAndOpen(workspace, session));
  const isShowable = showableIn(workspace);
  const before = reviewStateOf(opened.journal);
  const decisions = action.decisions.flatMap(({ id, verdict, comment }): Decision[] =>
    hunksNamed(opened, [id]).map((hunk) => ({
      hunk,
      verdict,
      comment: comment?.trim() || undefined,
      isUnquoted: !isShowable(hunk.path),
    })),
  );
  const decided = new Set(decisions.map(({ hunk }) => hunk));
  const left = hunksToDecide(opened).filter((hunk) => !decided.has(hunk)).length;
  const toTell = worthTelling(decisions);
  const report = toTell.length > 0 ? applyDecisions(workspace, opened, toTell, { dryRun }) : undefined;
  if (!dryRun) noteProgress(workspace, opened, { before, decisions, isComplete: left === 0 });
  return {
    lines: [
      ...sentencesIn(report ? showDecisions(report, PLAIN, dryRun) : []),
      showReviewProgress(opened, left, dryRun),
    ],
    changes: dryRun && report ? sourcesNow(report.patches) : [],
  };
}

export function runAction(place: Place, action: Action): Promise<Output> {
  const { host, session, dryRun } = place;
  const common = { session, "dry-run": dryRun };
  switch (action.name) {
    case "undo":
      return runCommand(host, undo, [String(action.turn)], { ...action.flags, ...common });
    case "redo":
      return runCommand(host, redo, [], { ...action.flags, ...common });
    case "fork":
      return runCommand(host, fork, [String(action.turn)], {
        ...action.flags,
        ...common,
        title: action.title?.trim() || undefined,
      });
    case "switch":
      return runCommand(host, switchCommand, [session], { ...action.flags, "dry-run": dryRun });
    case "merge":
      return runCommand(host, merge, [session], { ...action.flags, "dry-run": dryRun });
    case "label":
      return runCommand(host, label, [action.text], { session, turn: String(action.turn) });
    case "commit":
      return commit(place, action.message);
    case "review":
      return review(place, action);
  }
}
