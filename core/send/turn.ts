import { asUserError, messageOf, userErrorOrThrow } from "../base/errors";
import type { Owner } from "../base/processes";
import { ownerOf } from "../base/processes";
import { SENDING_VARIABLE } from "../base/variables";
import type { DrivenTurn, Engagement, Permission } from "../drivers/shared/driver";
import { endProcesses, processesMarked, removeScratchFolder } from "../drivers/shared/orphans";
import type { Call } from "../model/calls";
import { type Conversation, conversationOf } from "../model/conversation";
import type { LiveOutput, UserMessage } from "../model/messages";
import { titleOf } from "../model/state";
import type { Outcome } from "../model/transcript";
import { summaryOf, type TurnSummary } from "../query/turn-summary";
import { requireIdle } from "../record/abandoned";
import { afterCall, beforeCall } from "../record/calls";
import { writeSession } from "../record/open-session";
import { afterQuestion, beforeQuestion } from "../record/question";
import type { RunningTurns } from "../record/running-turns";
import { endTurn } from "../record/turns";
import { takeLossWarning } from "../record/warnings";
import { clearTurnFolder, readCheckpoint, saveCheckpoint } from "../store/checkpoint";
import { saveDrivenPresence } from "../store/driven-presence";
import { forkVariables } from "../store/fork-variables";
import { grantAccess } from "../store/grants";
import type { Journal } from "../store/journal";
import {
  type Choice,
  changeQueue,
  isSameChoice,
  nextBatch,
  POLL_MS,
  type QueuedPrompt,
  readQueue,
  withSent,
} from "../store/queue-state";
import { asTyped, clearDraft, forgetOriginal } from "../store/unsent";
import { reopened, type Workspace } from "../store/workspace";
import { beginJoining, endJoining, readyToJoin, requeueUnread } from "./steering";
import { TurnPresence } from "./turn-presence";

/** How long an agent has to hand over its conversation after a cancel. */
const PATIENCE_MS = 8000;

export type TurnEvent =
  | LiveOutput
  | ({ type: "begun"; turn: number; prompts: QueuedPrompt[] } & Choice)
  | { type: "joined"; prompts: QueuedPrompt[] }
  | ({ type: "ended"; title: string } & TurnSummary);

/** Whoever is watching the turns of one session. */
export interface Observer {
  /** Aborting it is a cancel. */
  signal?: AbortSignal;
  report?(event: TurnEvent): void;
  /** Asked for what the prompt's `allow` does not cover. Without it, that is denied. */
  approve?(permission: Permission, signal: AbortSignal): Promise<boolean>;
}

type Ended = Conversation & { outcome: Outcome };

type BegunTurn = Pick<DrivenTurn, "messages" | "context" | "readOnly"> & { prompts: QueuedPrompt[] };

/** One turn for the prompts at the front of a queue, from its beginning to its end. */
export class QueuedTurn {
  private readonly stopping = new AbortController();
  private readonly deferred: Parameters<DrivenTurn["defer"]>[0][] = [];
  private readonly presence = new TurnPresence(
    () => this.workspace.host.now(),
    (presence) => this.isOver || saveDrivenPresence(this.workspace.repository, this.session, presence),
  );
  private turnId = "";
  private number = 0;
  private isOver = false;
  private failure: string | undefined;

  constructor(
    private workspace: Workspace,
    private readonly session: string,
    private readonly choice: Choice,
    private readonly observer: Observer,
  ) {}

  private get mark(): string {
    return `${this.session}:${this.turnId}`;
  }

  /** Undefined if no turn began, because the queue changed while the agent was got ready. */
  async run(engagement: Engagement): Promise<TurnSummary | undefined> {
    const begun = this.begin(engagement);
    if (!begun) return undefined;
    const { observer, stopping } = this;
    observer.report?.({ type: "begun", turn: this.number, prompts: begun.prompts, ...this.choice });
    for (const text of engagement.notes) observer.report?.({ type: "notice", text });
    let processes: Owner[] = [];
    let patience: Timer | undefined;
    const givenUp = new Promise<Ended>((resolve) => {
      stopping.signal.addEventListener("abort", () => {
        processes = processesMarked(this.mark);
        patience = setTimeout(() => resolve({ ...this.soFar(), outcome: "cancelled" }), PATIENCE_MS);
      });
    });
    const cancel = () => stopping.abort("cancel");
    observer.signal?.addEventListener("abort", cancel);
    const watching = this.watch();
    const conversing = engagement.run(this.drivenTurn(begun)).catch((error): Ended => {
      const failure = { code: asUserError(error)?.code ?? "internal", message: messageOf(error) };
      return { ...this.soFar(), outcome: "failed", error: failure };
    });
    let ended = await Promise.race([conversing, givenUp]);
    this.isOver = true;
    observer.signal?.removeEventListener("abort", cancel);
    await watching;
    clearTimeout(patience);
    if (stopping.signal.aborted && ended.outcome !== "completed")
      ended = {
        ...ended,
        outcome: stopping.signal.reason === "restart" ? "interrupted" : "cancelled",
        error: undefined,
      };
    if (ended.outcome !== "completed") await endProcesses(this.mark, processes);
    removeScratchFolder(this.workspace.host.env, this.mark);
    const summary = await this.end(ended);
    for (const work of summary?.outcome === "completed" ? this.deferred : [])
      observer.report?.({ type: "notice", text: await work() });
    return summary;
  }

  private async watch(): Promise<void> {
    while (!this.isOver) {
      await Bun.sleep(POLL_MS);
      try {
        // If the turn makes its folder a repository, the queue moves there.
        this.workspace = await reopened(this.workspace);
        const { stop } = readQueue(this.workspace.repository, this.session);
        if (stop && !this.isOver) this.stopping.abort(stop);
      } catch (error) {
        // A repository that is half made, or being repacked, can be read again in a moment.
        userErrorOrThrow(error);
      }
    }
  }

  private soFar(): Conversation {
    return readCheckpoint(this.workspace.repository, this.session, "output") ?? conversationOf();
  }

  private begin(engagement: Engagement): BegunTurn | undefined {
    const { workspace, session, choice } = this;
    const { repository } = workspace;
    return writeSession(workspace, session, (journal, runningTurns, writer) => {
      const { entries, stop } = readQueue(repository, session);
      const prompts = nextBatch(entries);
      if (stop === "cancel" || this.observer.signal?.aborted || !isSameChoice(choice, prompts[0])) return undefined;
      requireIdle(runningTurns, journal);
      const messages = prompts.map(({ prompt }) => asTyped(repository, session, prompt));
      clearTurnFolder(repository, session);
      const threads = prompts.flatMap((entry) => entry.threads ?? []).filter((id) => id !== session);
      const start = {
        prompt: messages.map(({ text }) => text).join("\n\n"),
        agent: choice.agent,
        owner: ownerOf(process.pid),
        isDriven: true,
      };
      const { turn, context } = engagement.open(runningTurns, journal, start, threads);
      journal.commit(writer);
      grantAccess(writer, journal, threads);
      this.number = turn.number;
      this.turnId = turn.turnId;
      this.failure = runningTurns.failure;
      const running = { choice, allow: prompts[0]?.allow, mark: this.mark, stop: undefined };
      changeQueue(writer, session, (queue) => ({ ...withSent(queue, prompts, turn.number), ...running }));
      for (const { prompt } of prompts) forgetOriginal(repository, session, prompt);
      clearDraft(writer, session);
      return { prompts, messages, context, readOnly: journal.state.readOnly ?? false };
    });
  }

  /** Does nothing once the turn is over: something else may have ended it, and an agent may be late. */
  private record<T>(work: (runningTurns: RunningTurns, journal: Journal) => T): T | undefined {
    return writeSession(this.workspace, this.session, (journal, runningTurns, writer) => {
      if (journal.state.running?.turnId !== this.turnId) return undefined;
      const result = work(runningTurns, journal);
      journal.commit(writer);
      return result;
    });
  }

  private afterCall(call: Call): void {
    const warnings = this.record((runningTurns, journal) => {
      afterCall(runningTurns, journal, call);
      return takeLossWarning(runningTurns.workspace, this.turnId);
    });
    for (const text of warnings ?? []) this.observer.report?.({ type: "notice", text });
  }

  private takeSteered(): UserMessage[] {
    const { workspace, session } = this;
    if (this.stopping.signal.aborted || readyToJoin(workspace.repository, session).length === 0) return [];
    const taken = this.record((runningTurns) => beginJoining(runningTurns.workspace, session, this.number)) ?? [];
    if (taken.length > 0) this.observer.report?.({ type: "joined", prompts: taken.map(({ entry }) => entry) });
    return taken.map(({ message }) => message);
  }

  private confirmSteered(): void {
    const { workspace, session } = this;
    if (readQueue(workspace.repository, session).joining)
      this.record((runningTurns) => endJoining(runningTurns.workspace, session));
  }

  private async ask(permission: Permission, runningMeanwhile?: () => Call[]): Promise<boolean> {
    const approve = this.observer.approve?.bind(this.observer);
    if (!approve) return false;
    if (runningMeanwhile) this.record(beforeQuestion);
    const isAllowed = await this.presence.whileAsking(permission, () => approve(permission, this.stopping.signal));
    if (runningMeanwhile)
      this.record((runningTurns, journal) => afterQuestion(runningTurns, journal, runningMeanwhile()));
    return isAllowed;
  }

  private drivenTurn({ prompts, ...begun }: BegunTurn): DrivenTurn {
    const { workspace, session, observer } = this;
    const { signal } = this.stopping;
    const env = {
      ...workspace.host.env,
      ...forkVariables(workspace.repository.location, workspace.host.env),
      [SENDING_VARIABLE]: this.mark,
    };
    const marked = { ...workspace, host: { ...workspace.host, env } };
    return {
      ...begun,
      workspace: marked,
      session,
      model: this.choice.model,
      signal,
      report: (progress) => {
        if (signal.aborted) return;
        this.presence.follow(progress);
        observer.report?.(progress);
      },
      approve: async (permission, runningMeanwhile) =>
        !signal.aborted &&
        (prompts.every(({ allow }) => allow.includes(permission.kind)) ||
          (await this.ask(permission, runningMeanwhile))),
      defer: (work) => void this.deferred.push(work),
      takeSteered: () => this.takeSteered(),
      confirmSteered: () => this.confirmSteered(),
      beforeCall: (call) => this.record((runningTurns, journal) => beforeCall(runningTurns, journal, call)),
      afterCall: (call) => this.afterCall(call),
      otherSessions: async () => (await import("./session-control")).sessionControl(marked),
      checkpoint: (conversation) => {
        if (!signal.aborted) saveCheckpoint(this.workspace.repository, session, "output", conversation);
      },
    };
  }

  private async end({ outcome, ...said }: Ended): Promise<TurnSummary | undefined> {
    const { session, observer } = this;
    const workspace = await reopened(this.workspace);
    let warnings: string[] = [];
    let title = "";
    const summary = writeSession(workspace, session, (journal, runningTurns, writer) => {
      if (outcome === "completed") endJoining(writer, session);
      const conversation = requeueUnread(writer, session, said);
      if (journal.state.running?.turnId === this.turnId)
        warnings = endTurn(runningTurns, journal, { outcome, conversation });
      journal.commit(writer);
      this.failure ??= runningTurns.failure;
      clearTurnFolder(workspace.repository, session);
      changeQueue(writer, session, () => ({ mark: undefined }));
      title = titleOf(journal.state);
      return summaryOf(journal, this.number);
    });
    for (const text of warnings) observer.report?.({ type: "notice", text });
    if (this.failure)
      observer.report?.({
        type: "notice",
        text: `This turn has no snapshot, so its changes cannot be undone. ${this.failure}`,
      });
    if (summary) observer.report?.({ type: "ended", title, ...summary });
    return summary;
  }
}
