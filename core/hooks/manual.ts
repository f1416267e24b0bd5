/** Turns whose ends are marked by a command, for tools that have no adapter. */

import { UserError } from "../base/errors";
import type { Owner } from "../base/processes";
import type { Conversation } from "../model/conversation";
import type { RunningTurn } from "../model/state";
import type { Outcome } from "../model/transcript";
import { closeAbandonedTurns, closeTurn, requireIdle } from "../record/abandoned";
import { locked } from "../record/lock";
import { inSession } from "../record/open-session";
import { openTurn } from "../record/open-turn";
import { RunningTurns } from "../record/running-turns";
import { endTurn, startSession } from "../record/turns";
import { Journal } from "../store/journal";
import { currentSessionId, sessionHome } from "../store/local";
import { findSessionId, requireAtHome, requireSession } from "../store/sessions";
import type { LockedWorkspace, Workspace } from "../store/workspace";
import type { EndEvent } from "./event";
import { lockedInTime } from "./hook-lock";
import { spoolEvent } from "./spool-event";

export interface TurnResult {
  session: string;
  turn: number;
  turnId: string;
  /** Why the turn has no snapshot, if one should have been taken. */
  failure?: string;
  /** For the user, about what the turn has done. */
  warnings?: string[];
  /** The digests that were waiting for the model, if they were asked for. */
  context?: string;
  /** Another process holds the lock. The turn's end is kept in the spool, and recorded once the lock is free. */
  isSpooled?: boolean;
}

export interface ManualStart {
  prompt: string;
  agent: string;
  session?: string;
  isNew?: boolean;
  owner?: Owner;
  takesDigests?: boolean;
}

export function beginManualTurn(
  workspace: Workspace,
  { prompt, agent, session, isNew, owner, takesDigests }: ManualStart,
): TurnResult {
  const { repository } = workspace;
  return locked(workspace, (writer) => {
    const runningTurns = new RunningTurns(writer);
    const id = session === undefined ? currentSessionId(repository) : findSessionId(repository, session);
    const journal = id && !isNew ? (runningTurns.open(id) ?? requireSession(repository, id)) : startSession(workspace);
    requireAtHome(repository, journal.id);
    if (journal.state.readOnly) {
      throw new UserError(
        "invalid_input",
        `Session ${journal.id} is read-only, and nothing would keep this turn from writing.`,
        "Go back with `mendcode switch`, or add --new.",
      );
    }
    closeAbandonedTurns(runningTurns);
    // If the tool's process is not known, only its next turn shows that the one before has ended.
    if (!owner && !sessionHome.read(repository, journal.id)?.owner) closeTurn(runningTurns, journal);
    requireIdle(runningTurns, journal, "--new records in a session of its own.");
    const { turn, context } = openTurn(runningTurns, journal, {
      prompt,
      agent,
      owner,
      telling: { tell: takesDigests ? "digests" : "nothing" },
      activity: { watch: "ends", open: [] },
    });
    journal.commit(writer);
    return { session: journal.id, turn: turn.number, turnId: turn.turnId, context, failure: runningTurns.failure };
  });
}

export interface ManualEnd {
  session?: string;
  /** End only this turn. */
  turnId?: string;
  outcome: Outcome;
  conversation(journal: Journal): Conversation;
}

function runningTurn(journal: Journal, turnId: string | undefined): RunningTurn {
  const { running } = journal.state;
  if (!running || (turnId && running.turnId !== turnId)) {
    throw new UserError(
      "not_found",
      `No turn of session ${journal.id} is running.`,
      "Start one with `mendcode turn begin -m PROMPT`.",
    );
  }
  requireAtHome(journal.repository, journal.id);
  return running;
}

function endNow(writer: LockedWorkspace, { session, turnId, outcome, conversation }: ManualEnd): TurnResult {
  return inSession(writer, session, (journal, runningTurns) => {
    const running = runningTurn(journal, turnId);
    closeAbandonedTurns(runningTurns, journal);
    // An agent's turn that is ended from outside has had no end signal of its own.
    let warnings: string[] = [];
    if (running.activity.watch === "ends")
      warnings = endTurn(runningTurns, journal, { outcome, conversation: conversation(journal) });
    else closeTurn(runningTurns, journal);
    journal.commit(writer);
    return {
      session: journal.id,
      turn: running.number,
      turnId: running.turnId,
      failure: runningTurns.failure,
      warnings,
    };
  });
}

/** A turn's end is spooled if the lock is held, since later the files would no longer be as the turn left them. */
export async function endManualTurn(workspace: Workspace, end: ManualEnd): Promise<TurnResult> {
  const ended = await lockedInTime(workspace, (writer) => endNow(writer, end));
  if (ended) return ended.result;
  const { repository } = workspace;
  const journal = requireSession(repository, findSessionId(repository, end.session));
  const { number, turnId } = runningTurn(journal, end.turnId);
  const conversation = end.conversation(journal);
  await spoolEvent(workspace, {
    event: { kind: "end", session: journal.id, turnId, outcome: end.outcome, conversation },
  });
  return { session: journal.id, turn: number, turnId, isSpooled: true };
}

export function recordEnd(writer: LockedWorkspace, event: EndEvent): void {
  // After a crash, or a second `turn end`, it has ended already.
  if (Journal.open(writer.repository, event.session)?.state.running?.turnId !== event.turnId) return;
  endNow(writer, { ...event, conversation: () => event.conversation });
}
