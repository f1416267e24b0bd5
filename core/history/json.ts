/** What `undo`, `redo`, `revert` and `recover` print with `--json`. */

import type { ChangeJson } from "../changes/json";
import { changesJson } from "../changes/json";
import { patchText } from "../changes/patch-text";
import type { FileReport } from "./move-files";
import type { Report } from "./report";

/** The part that every operation which moves files has in common. */
export interface FilesJson extends Pick<FileReport, "files" | "protected" | "notes" | "copy"> {
  changes: ChangeJson[];
  dryRun?: boolean;
  /** Only in a dry run. */
  patch?: string;
}

export function filesJson(report: FileReport, dryRun?: boolean): FilesJson {
  const { files, patches, notes, copy } = report;
  return {
    files,
    changes: changesJson(patches),
    protected: report.protected,
    notes,
    copy,
    dryRun,
    patch: dryRun ? patchText(patches) : undefined,
  };
}

export interface ReportJson extends FilesJson, Pick<Report, "session" | "part" | "prompt" | "canRedo"> {
  /** False if something of the turns stays in place. */
  complete: boolean;
  turnIds: string[];
  turns: number[];
  /** An agent's own conversation still holds a turn that is undone. */
  modelRemembers?: boolean;
}

export function reportJson(report: Report, dryRun?: boolean): ReportJson {
  const { session, turns, prompt, canRedo, part } = report;
  return {
    session,
    turnIds: turns.map(({ turnId }) => turnId),
    turns: turns.map(({ number }) => number),
    part,
    prompt,
    canRedo,
    complete: report.isComplete,
    modelRemembers: report.rememberedBy && report.rememberedBy.length > 0,
    ...filesJson(report, dryRun),
  };
}

export interface RevertJson extends ReportJson {
  /** The new turn that holds the revert. Absent in a dry run. */
  turn?: number;
}

export function revertJson(report: Report & { turn: number }, dryRun?: boolean): RevertJson {
  return { ...reportJson(report, dryRun), turn: dryRun ? undefined : report.turn };
}

export interface RecoverJson extends FilesJson {
  /** The id of the safety copy. */
  recovered: string;
}

export function recoverJson(report: FileReport & { recovered: string }, dryRun?: boolean): RecoverJson {
  return { recovered: report.recovered, ...filesJson(report, dryRun) };
}
