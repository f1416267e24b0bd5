import { relative, resolve } from "node:path";
import { resolveLinks } from "../../git/disk";
import { digestsText, inheritedDigest } from "../family/digest";
import { forkOfWorktree } from "../family/fork-worktree";
import type { Activity, Call } from "../model/state";
import { closeAbandonedTurns, closeTurn, isAbandoned } from "../record/abandoned";
import type { Checkout } from "../record/checkout";
import { conversationOf } from "../record/conversation";
import { callingAgent } from "../record/processes";
import {
  afterCall,
  beforeCall,
  beginTurn,
  endTurn,
  startSession,
  supplementTurn,
  type TurnStart,
} from "../record/turns";
import type { Journal } from "../store/journal";
import { agentBinding, bindingKey, currentSessionId, worktreeState } from "../store/local";
import type { Workspace } from "../workspace";
import type { AgentAdapter, Reply, Signal, ToolCall } from "./adapter";
import { startOfLog } from "./log-lines";

export interface HookOptions {
  /** Hooks are installed before tool calls as well as after them. */
  announcesCalls: boolean;
  /** Absent where the agent is not waiting for an answer. */
  reply?(reply: Reply): void;
}

/** Turns one signal of an agent into events of its session. The caller holds the lock. */
export class SignalRecorder {
  private readonly workspace: Workspace;
  private readonly key: string;
  private context: string | undefined;

  constructor(
    private readonly checkout: Checkout,
    private readonly adapter: AgentAdapter,
    private readonly signal: Signal,
    private readonly options: HookOptions,
  ) {
    this.workspace = checkout.workspace;
    this.key = bindingKey(this.workspace.repository, adapter.name, signal.nativeId);
  }

  record(): void {
    const { checkout, signal } = this;
    const bound = checkout.openIfSound(agentBinding.read(this.workspace.repository, this.key)?.session ?? "");
    const journal = bound ?? (signal.type === "prompt" ? this.bindSession() : undefined);
    if (!journal) return;
    closeAbandonedTurns(checkout, journal);
    if (journal.head.running && journal.head.running.agent !== this.adapter.name) {
      // `run` or `turn begin` has the session. Its turn covers these changes, unless this is a new prompt.
      if (signal.type !== "prompt" && !isAbandoned(journal)) return;
      closeTurn(checkout, journal);
    }
    this.beginQueuedTurn(journal);
    this.recordIn(journal, bound === undefined);
    journal.commit();
    // Only once the journal says that it was sent, so that it is never sent twice.
    if (this.context) this.options.reply?.({ context: this.context });
  }

  /** A prompt that waited in the agent's queue is first heard of when its turn makes a call or stops. */
  private beginQueuedTurn(journal: Journal): void {
    const { adapter, signal } = this;
    const { log, promptId } = signal;
    const { running, cursor } = journal.head;
    const isAgentsOwn = signal.type === "stop" || (signal.type === "before_call" && !signal.call.actor);
    if (!isAgentsOwn || !log || !promptId || promptId === running?.promptId) return;
    const text = adapter.findPrompt?.(log, cursor, promptId);
    if (text === undefined) return;
    const prompt: Signal = { ...signal, type: "prompt", text };
    new SignalRecorder(this.checkout, adapter, prompt, { announcesCalls: true }).recordIn(journal, false);
    journal.commit();
  }

  private recordIn(journal: Journal, isNew: boolean): void {
    const { checkout, signal } = this;
    switch (signal.type) {
      case "prompt":
        // Either the user typed during the turn, which the log will show, or the hook is installed twice.
        if (signal.promptId && journal.head.running?.promptId === signal.promptId) return;
        closeTurn(checkout, journal, signal.promptId);
        this.context = this.options.reply && this.contextFor(journal, isNew);
        this.begin(journal, {
          prompt: signal.text,
          cursor: this.catchUp(journal, isNew),
          takesDigests: this.context ? true : undefined,
        });
        return;
      case "notice":
        if (!journal.head.running) this.resume(journal, "from_now");
        return;
      case "before_call":
        if (journal.head.running || this.resume(journal, "from_now"))
          beforeCall(checkout, journal, this.callOf(signal.call));
        return;
      case "after_call": {
        const isLate = !journal.head.running;
        if (isLate && !this.resume(journal, "from_its_end")) return;
        afterCall(checkout, journal, this.callOf(signal.call));
        if (isLate) endTurn(checkout, journal, { outcome: "completed", conversation: conversationOf() });
        return;
      }
      case "stop":
        if (journal.head.running) this.stop(journal, signal);
        else this.catchUp(journal, false, signal.reply);
        return;
      case "exit":
        if (journal.head.running) closeTurn(checkout, journal);
        else this.catchUp(journal, false);
    }
  }

  /** An agent that is new to a fork has seen none of its turns. */
  private contextFor(journal: Journal, isNew: boolean): string | undefined {
    const { config } = this.workspace;
    const inherited = isNew ? inheritedDigest(journal, config) : undefined;
    return digestsText(
      [...(inherited ? [inherited] : []), ...(journal.head.digests ?? [])],
      config,
      this.adapter.contextLimit,
    );
  }

  /** A fork that nobody has worked in yet is continued by the first agent to start in its worktree. */
  private bindSession(): Journal {
    const { repository } = this.workspace;
    const current = this.checkout.openIfSound(currentSessionId(repository) ?? "");
    const candidates = [current];
    if (current?.head.running) {
      // A parent that is at work becomes current again with each prompt, which must not lift a side question's guard.
      const previous = this.checkout.openIfSound(
        worktreeState.read(repository, repository.worktreeKey)?.previous ?? "",
      );
      if (previous?.head.readOnly && previous.head.parent?.session === current.id) candidates.push(previous);
    }
    const journal =
      candidates.find((fork) => fork?.head.parent && fork.head.nextNumber === fork.head.parent.atTurn + 1) ??
      startSession(this.workspace, forkOfWorktree(repository.location)?.readOnly);
    agentBinding.write(this.workspace, this.key, { session: journal.id });
    return journal;
  }

  private begin(
    journal: Journal,
    start: Pick<TurnStart, "prompt" | "cursor" | "continues" | "takesDigests">,
    open: Call[] = [],
  ): void {
    const { log, promptId } = this.signal;
    const activity: Activity = { watch: this.options.announcesCalls || start.continues ? "calls" : "after", open };
    beginTurn(this.checkout, journal, {
      ...start,
      agent: this.adapter.name,
      activity,
      promptId,
      log,
      owner: callingAgent(),
    });
  }

  /** Work that no prompt asked for belongs to the newest turn. If that was undone, it is left to count as edits. */
  private resume(journal: Journal, continues: TurnStart["continues"], open?: Call[]): boolean {
    const { last, nextNumber, redo } = journal.head;
    if (last === 0 || last !== nextNumber - 1 || redo.length > 0) return false;
    this.begin(journal, { prompt: "", continues }, open);
    return true;
  }

  private stop(journal: Journal, signal: Extract<Signal, { type: "stop" }>): void {
    const { outcome, reply, model, error, log, stillWorking = [] } = signal;
    const { running, cursor } = journal.head;
    if (!running) return;
    const logged = log
      ? this.adapter.readLog(log, {
          from: cursor,
          promptId: running.continues ? undefined : running.promptId,
          awaited: reply,
        })
      : undefined;
    const conversation = logged ?? conversationOf();
    const { items } = conversation;
    // With no log and no call signalled, nothing shows that the agent was idle, so the changes are taken as its own.
    const isUnseen = items.length === 0 && running.activity.lead === undefined && !running.continues;
    if (reply && !items.some(({ kind, text }) => kind === "agent_message" && reply.trim().endsWith(text.trim()))) {
      items.push({
        itemId: `${running.turnId}:reply:${journal.head.events}`,
        kind: "agent_message",
        text: reply,
        status: "completed",
        provisional: true,
      });
    }
    endTurn(this.checkout, journal, {
      outcome,
      conversation: { ...conversation, model: conversation.model ?? model, error: error ?? conversation.error },
      activity: isUnseen ? { ...running.activity, watch: "after" } : undefined,
    });
    // The turn is listed now, but it stays busy and goes on collecting its sub-agents' changes.
    const open = running.activity.open.filter(({ actor }) => actor && stillWorking.includes(actor));
    if (stillWorking.length > 0) this.resume(journal, "from_now", open);
  }

  /** Adds what the log has gained since the newest turn ended to that turn, and returns where the log now stands. */
  private catchUp(journal: Journal, isNew: boolean, awaited?: string): TurnStart["cursor"] {
    const { log, type, promptId } = this.signal;
    if (!log) return undefined;
    const { cursor, nextNumber } = journal.head;
    const late = this.adapter.readLog(log, { from: cursor, until: type === "prompt" ? promptId : undefined, awaited });
    const newest = journal.turn(nextNumber - 1);
    const isSameLog = !isNew && cursor?.log === late?.cursor?.log;
    if (late?.items.length && newest && isSameLog) supplementTurn(this.workspace, journal, newest, late);
    return late?.cursor ?? startOfLog(log);
  }

  private callOf({ id, actor, files }: ToolCall): Call {
    const paths = files?.map((file) =>
      relative(this.workspace.repository.root, resolveLinks(resolve(this.signal.cwd, file))),
    );
    return { id, actor, paths: paths?.filter((path) => path !== "" && path !== ".." && !path.startsWith("../")) };
  }
}
