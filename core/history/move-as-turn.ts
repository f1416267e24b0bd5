import type { Snapshot } from "../../git/snapshot/snapshot";
import { UserError } from "../base/errors";
import { conversationOf } from "../model/conversation";
import type { RunningTurns } from "../record/running-turns";
import { beginTurn, endTurn, type TurnEnd } from "../record/turns";
import type { Journal } from "../store/journal";
import { type FileReport, type MoveOptions, moveFiles, type RestoreRequest } from "./move-files";

export interface TurnRequest extends Omit<RestoreRequest, "record" | "commitState"> {
  journal: Journal;
  kind: "revert" | "merge";
  prompt: string;
  merge?: TurnEnd["merge"];
}

export function requireSnapshot(runningTurns: RunningTurns): Snapshot {
  const snapshot = runningTurns.snapshot();
  if (snapshot) return snapshot;
  throw new UserError(
    "invalid_input",
    "This could not be undone, because no snapshot can be taken.",
    runningTurns.failure ?? "Remove `snapshot: false` from the config.",
  );
}

/** Changes files as a turn that mendcode makes itself, so that the change is listed and can be undone. */
export function moveAsTurn(runningTurns: RunningTurns, request: TurnRequest, options: MoveOptions): FileReport {
  const { journal, kind, prompt, merge } = request;
  const itemId = `${kind}-${journal.state.nextNumber}`;
  const prepare: RestoreRequest["prepare"] = (plan) => {
    if (kind === "revert") requireSnapshot(runningTurns);
    request.prepare?.(plan);
    const call = { id: kind, paths: plan.writes.map(({ path }) => path) };
    beginTurn(runningTurns, journal, { kind, prompt, agent: "mendcode", activity: { watch: "calls", open: [call] } });
  };
  const record = () => {
    const notice = { itemId, kind: "notice", text: journal.runningPrompt(), status: "completed" };
    endTurn(runningTurns, journal, {
      outcome: "completed",
      conversation: conversationOf([notice]),
      ending: kind,
      merge,
    });
  };
  return moveFiles(runningTurns, { ...request, prepare, record }, options);
}
