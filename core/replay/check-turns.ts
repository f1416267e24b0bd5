/** `replay --exec` and `--onto`: goes through a replayed session's live turns in order. */

import type { Run } from "../base/shell";
import type { TurnRecord } from "../model/state";
import type { Workspace } from "../store/workspace";
import { type Check, Checker } from "./checker";
import type { Replay } from "./fold";
import { recordedStages, type Stage, stagesOnto } from "./stages";

export interface TurnResult extends Omit<Stage, "files"> {
  /** `applied`: it fits the new base, and there was nothing to run. */
  status: "passed" | "failed" | "conflict" | "applied" | "no_snapshot" | "not_run";
  run?: Run;
}

export interface TurnChecks {
  setup?: Run;
  /** One for each live turn. */
  results: TurnResult[];
}

export interface CheckOptions {
  check?: Check;
  /** A commit of the project. */
  onto?: string;
  failFast?: boolean;
  onResult?(result: TurnResult): void;
}

export function liveTurnsOf({ turns }: Replay): Replay["turns"] {
  return turns.filter(({ undone }) => !undone);
}

export function isFailure({ status }: TurnResult): boolean {
  return status === "failed" || status === "conflict";
}

export function notRun(turn: TurnRecord): TurnResult {
  return { turn, status: "not_run" };
}

function statusOf({ files, conflicts }: Stage, run: Run | undefined): TurnResult["status"] {
  if (run) return run.exitCode === 0 ? "passed" : "failed";
  if (conflicts) return "conflict";
  return files ? "applied" : "no_snapshot";
}

export async function checkTurns(workspace: Workspace, replay: Replay, options: CheckOptions): Promise<TurnChecks> {
  const { check, onto, failFast, onResult } = options;
  const { objects } = workspace.repository;
  const turns = liveTurnsOf(replay);
  await using checker = check && new Checker(workspace, replay.head?.id ?? "", check);
  const results: TurnResult[] = [];
  for (const { files, ...stage } of onto ? stagesOnto(objects, turns, onto) : recordedStages(objects, turns)) {
    const run = files && (await checker?.run(files, stage.turn.number));
    if (checker?.setup?.exitCode) break;

    const result: TurnResult = { ...stage, run, status: statusOf({ ...stage, files }, run) };
    results.push(result);
    onResult?.(result);
    if (failFast && isFailure(result)) break;
  }
  return { setup: checker?.setup, results: [...results, ...turns.slice(results.length).map(notRun)] };
}
