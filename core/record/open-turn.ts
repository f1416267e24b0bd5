/** The one way in which a prompt opens a turn, whether it came by a hook, by `send` or by `turn begin`. */
import type { Recorder } from "../agents/shared/adapter";
import { startOfLog } from "../agents/shared/log-lines";
import { briefing } from "../context/briefing";
import { digestsText } from "../context/digest";
import { memoryOf } from "../context/memory";
import { citedPullRequest, pullRequestNote } from "../context/pull-request";
import type { LogCursor, RunningTurn } from "../model/state";
import type { Journal } from "../store/journal";
import { agentBinding, type Binding } from "../store/local";
import type { LockedWorkspace } from "../store/workspace";
import { noteLatestConversation, notePrompt, noteUnbriefedPrompt } from "./binding";
import type { RunningTurns } from "./running-turns";
import { beginTurn, type TurnStart } from "./turns";

/** What the model can be told along with the prompt. */
export type Telling =
  /** The model has the prompt already, or the tool that sends it takes no context. */
  | { tell: "nothing" }
  /** The model is given the session's live turns each time, so only the waiting digests are news to it. */
  | { tell: "digests" }
  /** The agent keeps a conversation of its own, which may hold undone turns and lack others. */
  | {
      tell: "briefing";
      /** Absent while the agent has not named its conversation. */
      conversation?: { key: string; binding: Binding };
      /** How many characters the briefing may take. */
      room: number;
      /** The prompt has gone already, with this. Unless that is the right briefing, the next prompt takes one. */
      given?: { text: string | undefined; toldOf: readonly number[] | undefined };
    };

export interface TurnOpening
  extends Omit<TurnStart, "cursor" | "forgotUndone" | "takesDigests" | "continues" | "kind"> {
  telling: Telling;
  /** The adapter that reads `log`. */
  adapter?: Recorder;
  /** Adds to what the model is told, as the digests of mentioned threads do. */
  addContext?(context: string | undefined): string | undefined;
}

export interface OpenedTurn {
  turn: RunningTurn;
  /** To be sent with the prompt, once the journal is committed. */
  context: string | undefined;
}

/** The linked pull request, if the prompt names it and can still take any context. */
function citation({ state }: Journal, { telling, prompt }: TurnOpening): string | undefined {
  if (telling.tell === "nothing" || (telling.tell === "briefing" && telling.given)) return undefined;
  const pullRequest = citedPullRequest(state, prompt);
  return pullRequest && pullRequestNote(pullRequest);
}

/**
 * What the model is told, leaving `reserved` characters of the room. A conversation is noted to hold that, and the new
 * turn, from now on.
 */
function brief(
  workspace: LockedWorkspace,
  journal: Journal,
  { telling, agent }: TurnOpening,
  reserved: number,
): string | undefined {
  if (telling.tell === "nothing") return undefined;
  if (telling.tell === "digests") return digestsText(journal.state.digests ?? [], workspace.config);
  const { conversation, room, given } = telling;
  const memory = memoryOf(journal, conversation?.binding ?? { session: journal.id, last: 0 });
  const text = briefing(journal, memory, workspace.config, room - reserved);
  if (conversation && given && given.text !== text) {
    agentBinding.write(workspace, conversation.key, conversation.binding);
    noteUnbriefedPrompt(workspace, journal, conversation.key, given.toldOf);
    noteLatestConversation(workspace, journal.id, agent, conversation.key);
    return undefined;
  }
  if (conversation) notePrompt(workspace, journal, conversation.key, agent, conversation.binding, memory);
  return text;
}

/** Ask before `brief`, which notes that the conversation is up to date. */
function hasForgottenUndone(journal: Journal, telling: Telling): boolean {
  const { liveTurns, nextNumber } = journal.state;
  const binding = telling.tell === "briefing" ? telling.conversation?.binding : undefined;
  if (!binding || binding.isStale || liveTurns === nextNumber - 1) return false;
  return !memoryOf(journal, binding).takenBack.some(({ undone }) => undone);
}

/** Where the new turn's rows start in the agent's log. */
function cursorAtPrompt({ state }: Journal, { log, adapter, promptId }: TurnOpening): LogCursor | undefined {
  if (!log) return undefined;
  return adapter?.readLog?.(log, { from: state.cursor, until: promptId })?.cursor ?? startOfLog(log);
}

/** Stages the beginning of a turn in an idle session. The caller commits the journal. */
export function openTurn(runningTurns: RunningTurns, journal: Journal, opening: TurnOpening): OpenedTurn {
  const { workspace } = runningTurns;
  const forgotUndone = hasForgottenUndone(journal, opening.telling) || undefined;
  const cited = citation(journal, opening);
  const told = brief(workspace, journal, opening, cited ? cited.length + 1 : 0);
  const briefed = [told, cited].filter(Boolean).join("\n") || undefined;
  const context = opening.addContext ? opening.addContext(briefed) : briefed;
  const sendsDigests = context && journal.state.digests && workspace.config.handoffTokenCap > 0;
  const turn = beginTurn(runningTurns, journal, {
    ...opening,
    forgotUndone,
    cursor: cursorAtPrompt(journal, opening),
    takesDigests: sendsDigests ? true : undefined,
  });
  return { turn, context };
}
