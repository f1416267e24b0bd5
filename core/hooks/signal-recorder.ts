import { relative, resolve } from "node:path";
import { resolveLinks } from "../../git/base/disk";
import type { Repository } from "../../git/repository/repository";
import type { AgentAdapter, Reply, Signal, ToolCall } from "../agents/shared/adapter";
import { startOfLog } from "../agents/shared/log-lines";
import { callingAgent, ownerOf } from "../base/processes";
import { briefing } from "../context/briefing";
import { memoryOf } from "../context/memory";
import { conversationOf } from "../model/conversation";
import type { Activity, Call } from "../model/state";
import { isAbandoned } from "../query/activity";
import { closeAbandonedTurns, closeTurn } from "../record/abandoned";
import { noteDropped, notePrompt } from "../record/binding";
import { catchUpWithLog } from "../record/late-rows";
import type { RunningTurns } from "../record/running-turns";
import {
  afterCall,
  beforeCall,
  beginTurn,
  endTurn,
  startSession,
  supplementTurn,
  type TurnStart,
} from "../record/turns";
import { forkOfWorktree } from "../store/fork-worktree";
import type { Journal } from "../store/journal";
import { agentBinding, bindingKey, currentSessionId, worktreeState } from "../store/local";
import { clearDraft } from "../store/unsent";
import type { LockedWorkspace } from "../store/workspace";

export interface HookOptions {
  /** Hooks are installed before tool calls as well as after them. */
  announcesCalls: boolean;
  /** Absent where the agent is not waiting for an answer. */
  reply?(reply: Reply): void;
}

/** Turns one signal of an agent into events of its session. */
export class SignalRecorder {
  private readonly workspace: LockedWorkspace;
  private readonly key: string;
  private context: string | undefined;

  constructor(
    private readonly runningTurns: RunningTurns,
    private readonly adapter: AgentAdapter,
    private readonly signal: Signal,
    private readonly options: HookOptions,
  ) {
    this.workspace = runningTurns.workspace;
    this.key = bindingKey(this.workspace.repository, adapter.name, signal.nativeId);
  }

  record(): void {
    const { runningTurns, signal } = this;
    const bound = runningTurns.openIfSound(agentBinding.read(this.workspace.repository, this.key)?.session ?? "");
    const journal = bound ?? (signal.type === "prompt" ? this.bindSession() : undefined);
    if (!journal) return;
    closeAbandonedTurns(runningTurns, journal);
    if (journal.state.running && journal.state.running.agent !== this.adapter.name) {
      // `run` or `turn begin` has the session. Its turn covers these changes, unless this is a new prompt.
      if (signal.type !== "prompt" && !isAbandoned(journal)) return;
      closeTurn(runningTurns, journal);
    }
    this.beginQueuedTurn(journal);
    this.recordIn(journal);
    journal.commit(this.workspace);
    // Only once the journal says that it was sent, so that it is never sent twice.
    if (this.context) this.options.reply?.({ context: this.context });
  }

  /** For a prompt that is no turn: it still shows that the turn before it is over, unless it was typed into that one. */
  settle(): void {
    const { promptId } = this.signal;
    const journal = this.runningTurns.openIfSound(
      agentBinding.read(this.workspace.repository, this.key)?.session ?? "",
    );
    const running = journal?.state.running;
    if (
      !journal ||
      (running &&
        (running.agent !== this.adapter.name || running.continues || (promptId && running.promptId === promptId)))
    )
      return;
    this.catchUpOrClose(journal);
    journal.commit(this.workspace);
  }

  private catchUpOrClose(journal: Journal): void {
    const { type, promptId, conversation } = this.signal;
    if (journal.state.running)
      closeTurn(this.runningTurns, journal, type === "prompt" ? promptId : undefined, conversation);
    else this.catchUp(journal);
  }

  /** A prompt that waited in the agent's queue is first heard of when its turn makes a call or stops. */
  private beginQueuedTurn(journal: Journal): void {
    const { adapter, signal } = this;
    const { log, promptId } = signal;
    const { running, cursor } = journal.state;
    const isAgentsOwn = signal.type === "stop" || (signal.type === "before_call" && !signal.call.actor);
    if (!isAgentsOwn || !log || !promptId || promptId === running?.promptId) return;
    const text = adapter.findPrompt?.(log, cursor, promptId);
    if (text === undefined) return;
    const prompt: Signal = { ...signal, type: "prompt", text };
    new SignalRecorder(this.runningTurns, adapter, prompt, { announcesCalls: true }).recordIn(journal);
    journal.commit(this.workspace);
  }

  private recordIn(journal: Journal): void {
    const { runningTurns, signal } = this;
    switch (signal.type) {
      case "prompt":
        // Either the user typed during the turn, which the log will show, or the hook is installed twice.
        if (signal.promptId && journal.state.running?.promptId === signal.promptId) return;
        this.catchUpOrClose(journal);
        this.beginPrompted(journal, signal.text);
        return;
      case "rewound":
        noteDropped(this.workspace, journal, this.key, signal.dropped);
        return;
      case "notice":
        if (!journal.state.running) this.resume(journal, "from_now");
        return;
      case "before_call":
        if (journal.state.running || this.resume(journal, "from_now"))
          beforeCall(runningTurns, journal, callOf(this.workspace.repository, signal));
        return;
      case "after_call": {
        const isLate = !journal.state.running;
        if (isLate && !this.resume(journal, "from_its_end")) return;
        afterCall(runningTurns, journal, callOf(this.workspace.repository, signal));
        if (isLate) endTurn(runningTurns, journal, { outcome: "completed", conversation: conversationOf() });
        return;
      }
      case "stop":
        if (journal.state.running) this.stop(journal, signal);
        else this.catchUp(journal, signal.reply);
        return;
      case "exit":
        this.catchUpOrClose(journal);
    }
  }

  private beginPrompted(journal: Journal, prompt: string): void {
    const { workspace, adapter, key } = this;
    const { nativeId, log, promptId } = this.signal;
    if (this.options.reply) {
      const binding = { session: journal.id, ...agentBinding.read(workspace.repository, key), nativeId, log };
      const memory = memoryOf(journal, binding);
      this.context = briefing(journal, memory, workspace.config, adapter.contextLimit);
      notePrompt(workspace, journal, key, adapter.name, binding, memory);
    } else {
      // The model already has this prompt, so nothing can go with it. What it has missed waits for the next.
      const binding = agentBinding.read(workspace.repository, key);
      if (binding?.last === journal.state.last)
        agentBinding.write(workspace, key, { ...binding, last: journal.state.nextNumber });
    }
    if (journal.state.isHandoff) clearDraft(workspace, journal.id);
    const cursor = log
      ? (adapter.readLog?.(log, { from: journal.state.cursor, until: promptId })?.cursor ?? startOfLog(log))
      : undefined;
    const takesDigests =
      this.context && journal.state.digests && workspace.config.handoffTokenCap > 0 ? true : undefined;
    this.begin(journal, { prompt, cursor, takesDigests });
  }

  /** A fork or new session that nobody has worked in yet is continued by the first agent to start in its worktree. */
  private bindSession(): Journal {
    const { repository } = this.workspace;
    const current = this.runningTurns.openIfSound(currentSessionId(repository) ?? "");
    const candidates = [current];
    if (current?.state.running) {
      // A parent that is at work becomes current again with each prompt, which must not lift a side question's guard.
      const previous = this.runningTurns.openIfSound(
        worktreeState.read(repository, repository.worktreeKey)?.previous ?? "",
      );
      if (previous?.state.readOnly && previous.state.parent?.session === current.id) candidates.push(previous);
    }
    const state = worktreeState.read(repository, repository.worktreeKey);
    const awaited =
      state?.awaited?.agent === this.adapter.name && state.awaited.session === current?.id ? current : undefined;
    if (state && awaited) worktreeState.write(this.workspace, repository.worktreeKey, { ...state, awaited: undefined });
    const journal =
      awaited ??
      candidates.find(
        (it) => (it?.state.parent || it?.state.isKept) && it.state.nextNumber === (it.state.parent?.atTurn ?? 0) + 1,
      ) ??
      startSession(this.workspace, forkOfWorktree(repository.location)?.readOnly);
    agentBinding.write(this.workspace, this.key, { session: journal.id, last: 0 });
    return journal;
  }

  private begin(
    journal: Journal,
    start: Pick<TurnStart, "prompt" | "cursor" | "continues" | "takesDigests">,
    open: Call[] = [],
  ): void {
    const { log, promptId } = this.signal;
    const activity: Activity = { watch: this.options.announcesCalls || start.continues ? "calls" : "after", open };
    beginTurn(this.runningTurns, journal, {
      ...start,
      agent: this.adapter.name,
      activity,
      promptId,
      log,
      owner: this.signal.pid ? ownerOf(this.signal.pid) : callingAgent(),
    });
  }

  /** Work that no prompt asked for belongs to the newest turn. If that was undone, it is left to count as edits. */
  private resume(journal: Journal, continues: TurnStart["continues"], open?: Call[]): boolean {
    const { last, nextNumber, redo } = journal.state;
    if (last === 0 || last !== nextNumber - 1 || redo.length > 0) return false;
    this.begin(journal, { prompt: "", continues }, open);
    return true;
  }

  private stop(journal: Journal, signal: Extract<Signal, { type: "stop" }>): void {
    const { outcome, reply, model, error, log, stillWorking = [] } = signal;
    const { running, cursor } = journal.state;
    if (!running) return;
    const start = running.continues
      ? {}
      : { promptId: running.promptId, prompt: journal.runningPrompt(), withHistory: running.number === 1 };
    const logged =
      signal.conversation ??
      (log ? this.adapter.readLog?.(log, { from: cursor, ...start, awaited: reply }) : undefined);
    const conversation = logged ?? conversationOf();
    const { items } = conversation;
    // With no log and no call signalled, nothing shows that the agent was idle, so the changes are taken as its own.
    const isUnseen = items.length === 0 && running.activity.lead === undefined && !running.continues;
    if (reply && !items.some(({ kind, text }) => kind === "agent_message" && reply.trim().endsWith(text.trim()))) {
      items.push({
        itemId: `${running.turnId}:reply:${journal.state.events}`,
        kind: "agent_message",
        text: reply,
        status: "completed",
        provisional: true,
      });
    }
    endTurn(this.runningTurns, journal, {
      outcome,
      conversation: { ...conversation, model: conversation.model ?? model, error: error ?? conversation.error },
      activity: isUnseen ? { ...running.activity, watch: "after" } : undefined,
    });
    noteDropped(this.workspace, journal, this.key, conversation.dropped ?? []);
    // The turn is listed now, but it stays busy and goes on collecting its sub-agents' changes.
    const open = running.activity.open.filter(({ actor }) => actor && stillWorking.includes(actor));
    if (stillWorking.length > 0) this.resume(journal, "from_now", open);
  }

  private catchUp(journal: Journal, awaited?: string): void {
    const { log, type, promptId, conversation } = this.signal;
    const newest = journal.turn(journal.state.nextNumber - 1);
    if (conversation?.items.length && newest) supplementTurn(this.workspace, journal, newest, conversation);
    else if (log) {
      const range = { until: type === "prompt" ? promptId : undefined, awaited };
      noteDropped(this.workspace, journal, this.key, catchUpWithLog(this.workspace, journal, this.adapter, log, range));
    }
  }
}

export function callOf({ root }: Repository, { cwd, call }: Extract<Signal, { call: ToolCall }>): Call {
  const { id, actor, files } = call;
  const paths = files?.map((file) => relative(root, resolveLinks(resolve(cwd, file))));
  return { id, actor, paths: paths?.filter((path) => path !== "" && path !== ".." && !path.startsWith("../")) };
}
