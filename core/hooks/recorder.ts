/** Records one signal of an agent: reads the session's state, lets `decide` choose the actions, and performs them. */

import type { Recorder, Signal } from "../agents/shared/adapter";
import { callingAgent, type Owner, ownerOf } from "../base/processes";
import type { Call } from "../model/calls";
import { conversationOf } from "../model/conversation";
import { hasLeftRunning } from "../model/state";
import { isAbandoned } from "../query/activity";
import { closeAbandonedTurns, closeTurn } from "../record/abandoned";
import { noteDropped, noteUnbriefedPrompt } from "../record/binding";
import { afterCall, beforeCall, callStarts, callWaits } from "../record/calls";
import { type Joining, joinFamily } from "../record/join-family";
import { catchUpWithLog } from "../record/late-rows";
import { observeTurn } from "../record/observe";
import { openTurn, type Telling } from "../record/open-turn";
import type { RunningTurns } from "../record/running-turns";
import { beginTurn, endTurn, supplementTurn, type TurnStart } from "../record/turns";
import { takeLossWarning } from "../record/warnings";
import type { Told } from "../resident/protocol";
import type { Journal } from "../store/journal";
import { agentBinding, bindingKey } from "../store/local";
import { showsLatest } from "../store/shown";
import { clearDraft } from "../store/unsent";
import { bindSession } from "./bind-session";
import { callOf } from "./call";
import {
  type Action,
  canContinue,
  decide,
  decideForCommand,
  mayBelongToQueuedPrompt,
  type RecorderState,
  type StopSignal,
} from "./decide";
import { commitEvent, type Receipt, type SignalEvent } from "./event";
import { turnEndOf } from "./turn-end";

export interface Hook extends SignalEvent {
  adapter: Recorder;
  /** How many characters a briefing may take. */
  room: number;
  receipt?: Receipt;
}

/** The process whose end also ends the signal's turn. */
export function agentProcess({ pid }: Signal, spooled?: SignalEvent["spooled"]): Owner | undefined {
  if (spooled) return spooled.owner;
  return pid ? ownerOf(pid) : callingAgent();
}

function stateOf({ spooledAt }: RunningTurns, journal: Journal, { adapter, signal }: Hook): RecorderState {
  const { running, cursor } = journal.state;
  const { log, promptId } = signal;
  const isOwnTurn = running?.agent === adapter.name;
  const isGone = !isOwnTurn && isAbandoned(journal, spooledAt);
  const isHeeded = !running || isOwnTurn || isGone;
  const mayBeQueued = isHeeded && mayBelongToQueuedPrompt(signal, isOwnTurn ? running.promptId : undefined);
  const newest = signal.type === "notice" ? journal.turn(journal.state.last) : undefined;
  return {
    agent: adapter.name,
    running: running && { ...running, openCalls: running.activity.open },
    isAbandoned: isGone,
    canContinue: canContinue(journal.state),
    leftRunning: newest && hasLeftRunning(newest) && showsLatest(journal.repository, journal.state),
    queuedPrompt: mayBeQueued && log && promptId ? adapter.findPrompt?.(log, cursor, promptId) : undefined,
  };
}

/** The user may have been at work since the turn ended, so a late shell call has no sure claim on what changed. */
function lateCall(call: Call): Call {
  return call.paths || call.phase ? call : { ...call, phase: "unreported" };
}

class Performer {
  private context: string | undefined;
  private readonly warnings: string[] = [];
  private joining: Joining | undefined;

  constructor(
    private readonly runningTurns: RunningTurns,
    private readonly journal: Journal,
    private readonly hook: Hook,
    /** The binding of the agent's conversation. */
    private readonly key: string,
  ) {}

  performAll(actions: readonly Action[]): Told {
    for (const action of actions) this.perform(action);
    const told = { context: this.context, warnings: this.warnings };
    commitEvent(this.runningTurns.workspace, this.journal, this.hook.receipt, told);
    this.joining?.finish?.();
    return told;
  }

  private perform(action: Action): void {
    const { runningTurns, journal } = this;
    const { workspace } = runningTurns;
    switch (action.type) {
      case "close_other_turn":
        closeTurn(runningTurns, journal);
        break;
      case "close_turn":
        closeTurn(runningTurns, journal, action.until, this.hook.signal.conversation);
        break;
      case "catch_up":
        this.catchUp(action.until, action.awaitedReply);
        break;
      case "open_turn":
        this.open(action.prompt, action.wasQueued);
        break;
      case "continue_turn":
        beginTurn(runningTurns, journal, {
          ...this.source(),
          prompt: "",
          continues: action.from,
          activity: { watch: "calls", open: action.openCalls },
        });
        break;
      case "take_step":
        journal.append({ type: "tool_stepped", at: workspace.host.now(), ...observeTurn(runningTurns, { journal }) });
        break;
      case "before_call":
        beforeCall(runningTurns, journal, callOf(workspace.repository, action.signal, this.hook.receivedAt));
        break;
      case "after_call":
        afterCall(runningTurns, journal, callOf(workspace.repository, action.signal, this.hook.receivedAt));
        if (!this.hook.adapter.warnsOnlyAtStop)
          this.warnings.push(...takeLossWarning(workspace, journal.state.running?.turnId ?? ""));
        break;
      case "end_turn":
        this.end(action.signal);
        break;
      case "call_waits":
        callWaits(runningTurns, journal, action.callId);
        break;
      case "call_starts":
        callStarts(runningTurns, journal, action.callId);
        break;
      case "late_call":
        afterCall(runningTurns, journal, lateCall(callOf(workspace.repository, action.signal, this.hook.receivedAt)));
        this.warnings.push(...endTurn(runningTurns, journal, { outcome: "completed", conversation: conversationOf() }));
        break;
      case "drop_prompts":
        noteDropped(workspace, journal, this.key, action.promptIds);
        break;
      default:
        action satisfies never;
    }
  }

  private source(): Pick<TurnStart, "agent" | "promptId" | "log" | "owner"> {
    const { adapter, signal, spooled } = this.hook;
    return { agent: adapter.name, promptId: signal.promptId, log: signal.log, owner: agentProcess(signal, spooled) };
  }

  private briefing(): Telling {
    const { signal, room, spooled } = this.hook;
    const { nativeId, log } = signal;
    const known = agentBinding.read(this.journal.repository, this.key);
    const binding = { session: this.journal.id, ...known, nativeId, log };
    return {
      tell: "briefing",
      conversation: { key: this.key, binding },
      room,
      given: spooled && { text: spooled.briefing, toldOf: spooled.toldOf },
    };
  }

  private open(prompt: string, wasQueued: boolean): void {
    const { runningTurns, journal } = this;
    const { workspace } = runningTurns;
    const { adapter, announcesCalls } = this.hook;
    if (wasQueued) noteUnbriefedPrompt(workspace, journal, this.key);
    if (journal.state.isHandoff) clearDraft(workspace, journal.id);
    const { context } = openTurn(runningTurns, journal, {
      ...this.source(),
      prompt,
      adapter,
      telling: wasQueued ? { tell: "nothing" } : this.briefing(),
      activity: { watch: announcesCalls || wasQueued ? "calls" : "after", open: [] },
      awaitsFirstCall: announcesCalls && !wasQueued,
    });
    this.context = context;
    // The turn has begun, whatever becomes of the call or stop that told of it.
    if (wasQueued) journal.commit(workspace);
  }

  private end(signal: StopSignal): void {
    const { runningTurns, journal } = this;
    const { running, cursor, events } = journal.state;
    if (!running) throw new Error("no turn is running");
    const start = running.continues
      ? {}
      : { promptId: running.promptId, prompt: journal.runningPrompt(), withHistory: running.number === 1 };
    const range = { from: cursor, ...start, awaited: signal.reply };
    const logged = signal.conversation ?? (signal.log ? this.hook.adapter.readLog?.(signal.log, range) : undefined);
    this.joining = logged && joinFamily(runningTurns.workspace, journal, logged);
    this.warnings.push(
      ...endTurn(runningTurns, journal, turnEndOf(running, signal, this.joining?.conversation, events)),
    );
    noteDropped(runningTurns.workspace, journal, this.key, logged?.dropped ?? []);
  }

  private catchUp(until: string | undefined, awaited: string | undefined): void {
    const { journal } = this;
    const { workspace } = this.runningTurns;
    const { log, conversation } = this.hook.signal;
    const newest = journal.turn(journal.state.nextNumber - 1);
    if (conversation?.items.length && newest) supplementTurn(workspace, journal, newest, conversation);
    else if (log) {
      const dropped = catchUpWithLog(workspace, journal, this.hook.adapter, log, { until, awaited });
      noteDropped(workspace, journal, this.key, dropped);
    }
  }
}

function findBound(runningTurns: RunningTurns, { adapter, signal }: Hook): { key: string; bound?: Journal } {
  const { repository } = runningTurns.workspace;
  const key = bindingKey(repository, adapter.name, signal.nativeId);
  return { key, bound: runningTurns.openIfSound(agentBinding.read(repository, key)?.session ?? "") };
}

export function recordSignal(runningTurns: RunningTurns, hook: Hook): Told | undefined {
  const { key, bound } = findBound(runningTurns, hook);
  if (!bound && hook.signal.type !== "prompt") return undefined;
  const earlier = bound && hook.receipt?.findIn(bound);
  if (earlier) return earlier.told;
  const journal = bound ?? bindSession(runningTurns, hook.adapter.name, key);
  closeAbandonedTurns(runningTurns, journal);
  const performer = new Performer(runningTurns, journal, hook, key);
  return performer.performAll(decide(stateOf(runningTurns, journal, hook), hook.signal));
}

/** For a prompt that is one of our commands, such as `/undo`. */
export function recordCommandPrompt(runningTurns: RunningTurns, hook: Hook): void {
  const { key, bound } = findBound(runningTurns, hook);
  const actions =
    bound && !hook.receipt?.findIn(bound) ? decideForCommand(stateOf(runningTurns, bound, hook), hook.signal) : [];
  if (bound && actions.length > 0) new Performer(runningTurns, bound, hook, key).performAll(actions);
}
