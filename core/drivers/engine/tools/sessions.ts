/**
 * Tools that act on another session. This session has to be allowed to read that one, and the user is asked each time.
 * So a mention alone lets the model read a session, and only the user's consent lets it start or stop a turn there.
 */

import * as z from "zod/mini";
import { userErrorOrThrow } from "../../../base/errors";
import { merge } from "../../../forks/merge";
import { findParties } from "../../../forks/merge-parties";
import { settleFromInside } from "../../../organise/settle";
import type { TurnSummary } from "../../../query/turn-summary";
import { Access } from "../../../recall/access";
import { isShown, safeValue, shownTitle } from "../../../recall/shown";
import { option, TEXT } from "../../../recall/tools/tool";
import { locked } from "../../../record/lock";
import { unmergedTurns } from "../../../store/family";
import { currentSessionId, worktreeState } from "../../../store/local";
import { hasRunner, readQueue } from "../../../store/queue-state";
import { requireSession } from "../../../store/sessions";
import type { DrivenTurn } from "../../shared/driver";
import { defineTool, type PlannedCall, ToolError } from "./tool";

const DEFAULT_WAIT_SECONDS = 300;
const SESSION = TEXT.check(z.describe("The other session's id"));

function otherSession({ workspace, session }: DrivenTurn, name: string): { id: string; named: string } {
  const journal = new Access(workspace, session).readable(name);
  if (journal.id === session) throw new ToolError("That is your own session. Name another.");
  return { id: journal.id, named: `session ${journal.id} (${shownTitle(journal)})` };
}

function withConsent(summary: string, run: () => Promise<object>): PlannedCall {
  return { permission: { kind: "session", summary }, run: async () => JSON.stringify(safeValue(await run())) };
}

/** What the model is told of another session's turn. Undefined if that turn is not to be shown, as after an undo. */
function answerOf({ workspace }: DrivenTurn, summary: TurnSummary | undefined) {
  if (!summary || !isShown(requireSession(workspace.repository, summary.session).turn(summary.turn))) return undefined;
  const { turn, outcome, text, error } = summary;
  return { turn, outcome, text, error: error?.message };
}

/**
 * Makes our session current again. A turn of the other session in this worktree has made that one current, and the
 * user's next prompt would go there. No file has to be restored: while our turn runs, a switch that would change files
 * is refused.
 */
function takeBackWorktree({ workspace, session }: DrivenTurn, other: string): void {
  const { repository } = workspace;
  locked(workspace, (writer) => {
    const state = worktreeState.read(repository, repository.worktreeKey);
    if (state?.current === other)
      worktreeState.write(writer, repository.worktreeKey, { ...state, current: session, previous: other });
  });
}

const messageTool = defineTool({
  name: "message_session",
  description:
    "Send a message to another session's agent. If that session is idle, its turn runs now and you get the answer. " +
    "If it is running a turn that mendcode started, the message is queued.",
  input: z.object({ session: SESSION, text: z.string().check(z.regex(/\S/)) }),
  plan({ session, text }, turn) {
    const { workspace, signal, approve } = turn;
    const { id, named } = otherSession(turn, session);
    return withConsent(`Run a turn in ${named}, with the prompt:\n${text}`, async () => {
      const queue = readQueue(workspace.repository, id);
      if (queue.entries.length > 0 && !hasRunner(queue))
        throw new ToolError("That session's queue is held, and only the user can release it.");
      const message = { text: `Message from the agent of session ${turn.session}:\n\n${text}`, attachments: [] };
      const wasCurrent = currentSessionId(workspace.repository) === turn.session;
      const others = await turn.otherSessions();
      const { answer, position } = await others
        .send(id, message, {
          signal,
          approve: ({ kind, summary }) => approve({ kind, summary: `For session ${id}: ${summary}` }),
        })
        .finally(() => {
          if (wasCurrent) takeBackWorktree(turn, id);
        });
      return { session: id, answer: answerOf(turn, answer), queuedAt: position };
    });
  },
});

const waitTool = defineTool({
  name: "wait_for_session",
  description: "Wait until another session is idle, and get its latest answer.",
  input: z.object({
    session: SESSION,
    seconds: option(
      z.number().check(z.minimum(0), z.maximum(3600)),
      `How long at most (default: ${DEFAULT_WAIT_SECONDS})`,
    ),
  }),
  plan({ session, seconds = DEFAULT_WAIT_SECONDS }, turn) {
    const { id, named } = otherSession(turn, session);
    return withConsent(`Wait up to ${seconds} s for ${named}`, async () => {
      const others = await turn.otherSessions();
      const { last, queued } = await others.wait(id, seconds * 1000, turn.signal);
      return { session: id, answer: answerOf(turn, last), queued };
    });
  },
});

const interruptTool = defineTool({
  name: "interrupt_session",
  description: "Stop the turn that another session is running. What it has done stays, and its queue is held.",
  input: z.object({ session: SESSION }),
  plan({ session }, turn) {
    const { id, named } = otherSession(turn, session);
    return withConsent(`Interrupt ${named}`, async () => {
      const others = await turn.otherSessions();
      const { wasRunning, last, queued } = await others.cancel(id);
      return { session: id, wasRunning, answer: answerOf(turn, last), queued };
    });
  },
});

/** A merge is a turn, which makes a settled session active. If the model settled this one, it is settled again. */
function settleAgain({ workspace, session }: DrivenTurn, reason: string | undefined): string {
  try {
    settleFromInside(workspace, session, reason);
    return "";
  } catch (error) {
    return ` The session is active again. ${userErrorOrThrow(error).message}`;
  }
}

async function mergeNow(running: DrivenTurn, fork: string): Promise<string> {
  const { workspace, session } = running;
  try {
    const { archived } = requireSession(workspace.repository, session).state;
    const { turn } = await merge(workspace, { fork, into: session });
    const unsettled = archived ? settleAgain(running, archived.reason) : "";
    return turn
      ? `Merged ${fork} as turn ${turn}. \`mendcode undo\` takes that back.${unsettled}`
      : `Merged the conversation of ${fork}.`;
  } catch (error) {
    const known = userErrorOrThrow(error);
    return `${fork} was not merged. ${known.message} \`mendcode merge ${fork} --into ${session}\` tries again.`;
  }
}

const mergeTool = defineTool({
  name: "merge_session",
  description:
    "Merge a fork back into your session. A merge of files is a turn of its own, so it happens once this turn has " +
    "completed, and the user is told how it went. A digest of the fork comes with your next prompt.",
  input: z.object({ session: SESSION, contextOnly: option(z.boolean(), "Bring only the digest, and no files") }),
  plan({ session, contextOnly }, turn) {
    const { id: fork, named } = otherSession(turn, session);
    const names = { fork, into: turn.session };
    const { source, target } = findParties(turn.workspace.repository, names);
    if (unmergedTurns(source, target).files.length === 0) throw new ToolError("That fork has nothing to merge.");
    return withConsent(
      `Merge the ${contextOnly ? "conversation" : "files and conversation"} of ${named} into this one`,
      async () => {
        if (contextOnly) await merge(turn.workspace, { ...names, contextOnly });
        else turn.defer(() => mergeNow(turn, fork));
        return { session: fork, merged: contextOnly ? "its conversation" : "not yet: when this turn has completed" };
      },
    );
  },
});

export const SESSION_TOOLS = [messageTool, waitTool, interruptTool, mergeTool];
