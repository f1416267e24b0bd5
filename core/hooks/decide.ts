/**
 * What an agent's signal means for its session: state and signal in, actions out. Nothing here reads or writes.
 *
 *            prompt               stop
 *     idle ──────────▶ running ──────────▶ idle
 *      │                  ▲
 *      └──────────────────┘  a call or notice that no prompt asked for continues the newest turn
 */
import type { Signal } from "../agents/shared/adapter";
import type { Call } from "../model/calls";
import type { RunningTurn, SessionState } from "../model/state";

export interface RecorderState {
  /** The agent that sends the signal. */
  agent: string;
  running?: Pick<RunningTurn, "agent" | "promptId" | "continues"> & { at?: number; openCalls: readonly Call[] };
  /** The running turn is another agent's, and will get no end signal. */
  isAbandoned?: boolean;
  /** See `canContinue`. */
  canContinue: boolean;
  /** The newest turn left a command running, and the files are still this session's. */
  leftRunning?: boolean;
  /** The prompt that the agent's log has for this signal, if `mayBelongToQueuedPrompt`. */
  queuedPrompt?: string;
}

export type Action =
  /** Ends another agent's turn at its last snapshot. */
  | { type: "close_other_turn" }
  /** Ends this agent's turn, for which no stop came, with its log up to the prompt `until`. */
  | { type: "close_turn"; until?: string }
  /** Adds what the agent has logged since the newest turn ended to that turn. */
  | { type: "catch_up"; until?: string; awaitedReply?: string }
  /** With `wasQueued`, the model has the prompt already. */
  | { type: "open_turn"; prompt: string; wasQueued: boolean }
  /** Takes up the newest turn again, from the files as they are or from where it left them. */
  | { type: "continue_turn"; from: "from_now" | "from_its_end"; openCalls: Call[] }
  /** Records what has changed since the running turn's last snapshot. */
  | { type: "take_step" }
  | { type: "before_call" | "after_call"; signal: CallSignal }
  | { type: "call_waits" | "call_starts"; callId?: string }
  | { type: "end_turn"; signal: StopSignal }
  /** Records the end of a call whose turn had ended, in a turn that was continued only for that. */
  | { type: "late_call"; signal: CallSignal }
  | { type: "drop_prompts"; promptIds: string[] };

export type CallSignal = Extract<Signal, { type: "before_call" | "after_call" }>;
export type StopSignal = Extract<Signal, { type: "stop" }>;

/** Work that no prompt asked for belongs to the newest turn. If that was undone, the work counts as edits. */
export function canContinue({ last, nextNumber, redo }: Pick<SessionState, "last" | "nextNumber" | "redo">): boolean {
  return last > 0 && last === nextNumber - 1 && redo.length === 0;
}

/** A prompt that waited in the agent's own queue has no signal. It is first heard of by its turn's call or stop. */
export function mayBelongToQueuedPrompt(signal: Signal, runningPromptId: string | undefined): boolean {
  const isMainAgents = signal.type === "stop" || (signal.type === "before_call" && !signal.call.actor);
  return isMainAgents && Boolean(signal.promptId) && signal.promptId !== runningPromptId;
}

/** Either the user typed during the turn, which the log will show, or the hook is installed twice. */
function isPromptOfRunningTurn({ running }: RecorderState, { promptId }: Signal): boolean {
  return Boolean(promptId) && running?.promptId === promptId;
}

function finishPreviousTurn({ running }: RecorderState, until: string | undefined): Action {
  return { type: running ? "close_turn" : "catch_up", until };
}

function continueNewestTurn(from: "from_now" | "from_its_end", openCalls: Call[] = []): Action {
  return { type: "continue_turn", from, openCalls };
}

/** For a session in which no other agent's turn is running. */
function actionsOf(state: RecorderState, signal: Signal): Action[] {
  const { running, canContinue } = state;
  switch (signal.type) {
    case "prompt":
      if (isPromptOfRunningTurn(state, signal)) return [];
      return [finishPreviousTurn(state, signal.promptId), { type: "open_turn", prompt: signal.text, wasQueued: false }];
    case "question":
    case "answer":
      return [];
    case "rewound":
      return [{ type: "drop_prompts", promptIds: signal.dropped }];
    case "notice":
      if (running || !canContinue) return [];
      return state.leftRunning
        ? [continueNewestTurn("from_its_end"), { type: "take_step" }]
        : [continueNewestTurn("from_now")];
    case "before_call":
      if (running) return [{ type: "before_call", signal }];
      if (!canContinue || signal.mayBeHousekeeping) return [];
      return [continueNewestTurn("from_now"), { type: "before_call", signal }];
    case "after_call":
      if (running) return [{ type: "after_call", signal }];
      if (!canContinue || signal.mayBeHousekeeping) return [];
      return [continueNewestTurn("from_its_end"), { type: "late_call", signal }];
    case "call_waits":
    case "call_starts":
      return running?.openCalls.length ? [{ type: signal.type, callId: signal.callId }] : [];
    case "stop": {
      if (!running) return [{ type: "catch_up", awaitedReply: signal.reply }];
      const { stillWorking = [], stoppedAt } = signal;
      if (stoppedAt !== undefined && (running.at ?? 0) > stoppedAt) return [];
      if (stillWorking.length === 0) return [{ type: "end_turn", signal }];
      // The turn is listed now, but the session stays busy and goes on collecting the sub-agents' changes.
      const theirCalls = running.openCalls.filter(({ actor }) => actor && stillWorking.includes(actor));
      return [{ type: "end_turn", signal }, continueNewestTurn("from_now", theirCalls)];
    }
    case "exit":
      return [finishPreviousTurn(state, undefined)];
  }
}

export function decide(state: RecorderState, signal: Signal): Action[] {
  const { agent, running, queuedPrompt } = state;
  if (running && running.agent !== agent) {
    // Another tool has the session, as under `mendcode run`. Its turn covers these changes, until a new prompt comes.
    if (signal.type !== "prompt" && !state.isAbandoned) return [];
    return [{ type: "close_other_turn" }, ...decide({ agent, canContinue: true, queuedPrompt }, signal)];
  }
  if (queuedPrompt === undefined) return actionsOf(state, signal);
  const opened = { agent, promptId: signal.promptId, continues: false, openCalls: [] };
  return [
    finishPreviousTurn(state, signal.promptId),
    { type: "open_turn", prompt: queuedPrompt, wasQueued: true },
    ...actionsOf({ agent, running: opened, canContinue: false }, signal),
  ];
}

/** One of our commands, such as `/undo`, opens no turn. It does show that the turn before it is over. */
export function decideForCommand(state: RecorderState, signal: Signal): Action[] {
  const { agent, running } = state;
  const goesOn = running && (running.agent !== agent || running.continues || isPromptOfRunningTurn(state, signal));
  return goesOn ? [] : [finishPreviousTurn(state, signal.promptId)];
}
