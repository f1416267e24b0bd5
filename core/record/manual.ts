/** Turns whose ends are marked by a command, for tools that have no adapter. */

import { UserError } from "../errors";
import { digestsText } from "../family/digest";
import { writeSession } from "../history/open-session";
import { findSessionId, requireAtHome, requireSession } from "../history/sessions";
import type { Outcome } from "../model/transcript";
import type { Journal } from "../store/journal";
import { currentSessionId, type Owner, sessionHome } from "../store/local";
import { locked, type Workspace } from "../workspace";
import { closeAbandonedTurns, closeTurn, requireIdle } from "./abandoned";
import { Checkout } from "./checkout";
import type { Conversation } from "./conversation";
import { beginTurn, endTurn, startSession } from "./turns";

export interface TurnResult {
  session: string;
  turn: number;
  turnId: string;
  /** Why the turn has no snapshot, if one should have been taken. */
  failure?: string;
  /** The digests that were waiting for the model, if they were asked for. */
  context?: string;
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
  return locked(workspace, () => {
    const checkout = new Checkout(workspace);
    const id = session === undefined ? currentSessionId(repository) : findSessionId(repository, session);
    const journal = id && !isNew ? (checkout.open(id) ?? requireSession(repository, id)) : startSession(workspace);
    requireAtHome(repository, journal.id);
    if (journal.head.readOnly) {
      throw new UserError(
        "invalid_input",
        `Session ${journal.id} is read-only, and nothing would keep this turn from writing.`,
        "Go back with `mendcode switch`, or add --new.",
      );
    }
    closeAbandonedTurns(checkout);
    // Nothing can show that a tool with no known process has stopped, except its next turn.
    if (!owner && !sessionHome.read(repository, journal.id)?.owner) closeTurn(checkout, journal);
    requireIdle(checkout, journal, "--new records in a session of its own.");
    const context = takesDigests ? digestsText(journal.head.digests ?? [], workspace.config) : undefined;
    const { number, turnId } = beginTurn(checkout, journal, {
      prompt,
      agent,
      owner,
      takesDigests: context ? true : undefined,
      activity: { watch: "ends", open: [] },
    });
    journal.commit();
    return { session: journal.id, turn: number, turnId, context, failure: checkout.failure };
  });
}

export interface ManualEnd {
  session?: string;
  /** End only this turn. */
  turnId?: string;
  outcome: Outcome;
  conversation(journal: Journal): Conversation;
}

export function endManualTurn(workspace: Workspace, { session, turnId, outcome, conversation }: ManualEnd): TurnResult {
  return writeSession(workspace, session, (journal, checkout) => {
    const { running } = journal.head;
    if (!running || (turnId && running.turnId !== turnId)) {
      throw new UserError(
        "not_found",
        `No turn of session ${journal.id} is running.`,
        "Start one with `mendcode turn begin -m PROMPT`.",
      );
    }
    requireAtHome(workspace.repository, journal.id);
    closeAbandonedTurns(checkout, journal);
    // An agent's turn that is ended from outside has had no end signal of its own.
    if (running.activity.watch === "ends") endTurn(checkout, journal, { outcome, conversation: conversation(journal) });
    else closeTurn(checkout, journal);
    journal.commit();
    return { session: journal.id, turn: running.number, turnId: running.turnId, failure: checkout.failure };
  });
}
