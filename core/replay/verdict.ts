import { isFailure, type TurnChecks } from "./check-turns";
import type { Replay } from "./fold";

/** All that `replay` has found out about one session. */
export interface SessionReport extends TurnChecks {
  replay: Replay;
  /** A file has lines to point to, and no objects to check. */
  source: "file" | "repository";
}

export function isSound({ deterministic, damage }: Replay): boolean {
  return deterministic && damage.length === 0;
}

export function journalFails(replay: Replay, isStrict: boolean): boolean {
  return !isSound(replay) || (isStrict && replay.liveMatch === "no");
}

export function fails({ replay, setup, results }: SessionReport, isStrict: boolean): boolean {
  return journalFails(replay, isStrict) || Boolean(setup?.exitCode) || results.some(isFailure);
}
