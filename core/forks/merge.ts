import type { MergeConflict } from "../../git/merge/snapshots";
import { namePaths, UserError, unlessDamaged } from "../base/errors";
import { digestOf } from "../context/digest";
import type { Report } from "../history/report";
import { nameSession } from "../model/session-name";
import type { TurnRecord } from "../model/state";
import { requireIdle } from "../record/abandoned";
import { repairAndOpen, writeSession } from "../record/open-session";
import type { RunningTurns } from "../record/running-turns";
import { areRelated, unmergedTurns } from "../store/family";
import type { Journal } from "../store/journal";
import { currentSessionId } from "../store/local";
import { findSessionId, requireSession, workspaceOf } from "../store/sessions";
import type { Workspace } from "../store/workspace";
import { forkWorktreeOf, looseEdits } from "./loose-edits";
import { mergeFiles } from "./merge-files";
import { findParties, type MergeNames } from "./merge-parties";

export interface MergeOptions extends MergeNames {
  contextOnly?: boolean;
  markers?: boolean;
  dryRun?: boolean;
  /** A fork that has nothing to bring gives a report without turns, and is not refused. */
  mayBeEmpty?: boolean;
}

export interface Merge extends Report {
  source: string;
  contextOnly: boolean;
  /** The merge turn in the target. A merge of context alone makes none. */
  turn?: number;
  directory: string;
  conflicts: MergeConflict[];
  /** How many turns the digest covers. */
  digested: number;
}

function nothingNew(source: Journal, target: Journal): UserError {
  return new UserError(
    "nothing_new",
    `Fork ${nameSession(source.state)} has no turn that ${nameSession(target.state)} does not have already.`,
    "`mendcode tree` shows which forks have unmerged turns.",
  );
}

function mergeContext(
  { workspace }: RunningTurns,
  source: Journal,
  target: Journal,
  turns: TurnRecord[],
  dryRun?: boolean,
): void {
  const purpose =
    "The user has merged a fork's conversation into this one. None of its changes to files were brought over.";
  const digest = digestOf(source, turns, purpose, workspace.config);
  if (!digest)
    throw new UserError(
      "invalid_input",
      "Digests are turned off, so there is nothing to merge.",
      "Raise handoffTokenCap in the config.",
    );
  if (dryRun) return;
  target.append({ type: "context_merged", at: workspace.host.now(), turns: turns.map(({ turnId }) => turnId), digest });
  target.commit(workspace);
}

/** Brings a fork's own turns into another session of its family: the files, and a digest for the next prompt. */
export async function merge(here: Workspace, options: MergeOptions): Promise<Merge> {
  // A fork made inside an agent has its parent only once its first turn is closed.
  const id = findSessionId(here.repository, options.fork ?? options.session);
  repairAndOpen(await workspaceOf(here, id), id);
  const named = findParties(here.repository, options);
  // A read-only fork changes no file itself. What its snapshots show is its parent's work in progress.
  const contextOnly = options.contextOnly || named.source.state.readOnly === true;
  // Opened where it lives, which closes a turn whose agent is gone.
  repairAndOpen(await workspaceOf(here, named.source.id), named.source.id);
  const workspace = await workspaceOf(here, named.target.id);
  const isApart = workspace.repository.root !== forkWorktreeOf(here.repository, named.source.id)?.root;
  const leftBehind = isApart && !contextOnly ? await looseEdits(here, named.source.id) : [];

  return writeSession(workspace, named.target.id, (target, runningTurns) => {
    const source = runningTurns.open(named.source.id) ?? requireSession(workspace.repository, named.source.id);
    requireIdle(runningTurns, source);
    // A digest can wait while its target is at work.
    if (!contextOnly) requireIdle(runningTurns, target);
    const { files, context } = unmergedTurns(source, target);
    const turns = contextOnly ? context : files;
    if (turns.length === 0 && !options.mayBeEmpty) throw nothingNew(source, target);
    const result = {
      session: target.id,
      source: source.id,
      contextOnly,
      directory: workspace.repository.root,
      turns,
      prompt: turns[0]?.preview ?? "",
      digested: context.length,
    };
    if (contextOnly || turns.length === 0) {
      if (turns.length > 0) mergeContext(runningTurns, source, target, turns, options.dryRun);
      return {
        ...result,
        canRedo: target.state.redo.length > 0,
        conflicts: [],
        files: { restored: [], removed: [], skipped: [] },
        patches: [],
        isComplete: true,
        notes: [],
      };
    }
    const { markers, dryRun } = options;
    const purpose =
      "The user has merged a fork into this conversation. " +
      "Its changes are now in the files, which you may need to read again.";
    const digest = digestOf(source, context, purpose, workspace.config);
    const turn = dryRun ? undefined : target.state.nextNumber;
    const current = unlessDamaged(() => runningTurns.open(currentSessionId(workspace.repository) ?? ""));
    const report = mergeFiles(runningTurns, { source, target, turns, digest, markers, dryRun });
    if (leftBehind.length > 0)
      report.notes.push(
        `The fork's edits to ${namePaths(leftBehind)} since its last turn do not come. ` +
          "Record them there with `mendcode run -- true`, and merge again.",
      );
    if (current && !dryRun && !areRelated(current.state, target.state))
      report.notes.push(
        `Session ${nameSession(target.state)} is now the current one, in place of ${nameSession(current.state)}.`,
      );
    return { ...report, ...result, digested: digest ? context.length : 0, turn, canRedo: target.state.redo.length > 0 };
  });
}
