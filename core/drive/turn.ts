/** One turn from the queue: it begins here, an agent converses, and it ends here however that went. */
import { SENDING_VARIABLE } from "../agents/hook";
import { asUserError, messageOf } from "../errors";
import { writeSession } from "../history/open-session";
import type { Outcome } from "../model/transcript";
import { grantAccess } from "../recall/grants";
import { requireIdle } from "../record/abandoned";
import type { Checkout } from "../record/checkout";
import { clearTurnFolder, readCheckpoint, saveCheckpoint } from "../record/checkpoint";
import { type Conversation, conversationOf } from "../record/conversation";
import { ownerOf } from "../record/processes";
import { afterCall, beforeCall, beginTurn, endTurn } from "../record/turns";
import type { Journal } from "../store/journal";
import type { Owner } from "../store/local";
import { clearDraft, forgetOriginal } from "../store/originals";
import { reopened, type Workspace } from "../workspace";
import type { Engagement } from "./agents";
import type { DrivenTurn, Message, Permission, Progress } from "./driver";
import { endProcesses, processesMarked, removeScratchFolder } from "./orphans";
import {
  type Choice,
  changeQueue,
  type Entry,
  isSameChoice,
  nextBatch,
  POLL_MS,
  readQueue,
  withSent,
} from "./queue-state";
import { summaryOf, type TurnSummary } from "./result";
import { beginJoining, endJoining, readyToJoin, requeueUnread } from "./steering";
import { asTyped } from "./unsent";

/** How long an agent has to hand over its conversation after a cancel. */
const PATIENCE_MS = 8000;

export type TurnEvent =
  | Progress
  | ({ type: "begun"; turn: number; prompts: Entry[] } & Choice)
  | { type: "joined"; prompts: Entry[] }
  | ({ type: "ended" } & TurnSummary);

/** Whoever is watching the turns of one session. */
export interface Observer {
  /** Aborting it is a cancel. */
  signal?: AbortSignal;
  report?(event: TurnEvent): void;
  /** Asked for what the prompt's `allow` does not cover. Without it, that is denied. */
  approve?(permission: Permission, signal: AbortSignal): Promise<boolean>;
}

type Ended = Conversation & { outcome: Outcome };

export class QueuedTurn {
  private readonly stopping = new AbortController();
  private readonly deferred: Parameters<DrivenTurn["defer"]>[0][] = [];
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
        if (!asUserError(error)) throw error;
      }
    }
  }

  private soFar(): Conversation {
    return readCheckpoint(this.workspace.repository, this.session, "output") ?? conversationOf();
  }

  private begin({ brief }: Engagement) {
    const { workspace, session, choice } = this;
    const { repository, config } = workspace;
    return writeSession(workspace, session, (journal, checkout) => {
      const { entries, stop } = readQueue(repository, session);
      const prompts = nextBatch(entries);
      if (stop === "cancel" || this.observer.signal?.aborted || !isSameChoice(choice, prompts[0])) return undefined;
      requireIdle(checkout, journal);
      const messages = prompts.map(({ prompt }) => asTyped(repository, session, prompt));
      clearTurnFolder(repository, session);
      const threads = prompts.flatMap((entry) => entry.threads ?? []).filter((id) => id !== session);
      const { context, ...start } = brief(journal, threads);
      const { number, turnId } = beginTurn(checkout, journal, {
        ...start,
        prompt: messages.map(({ text }) => text).join("\n\n"),
        agent: choice.agent,
        owner: ownerOf(process.pid),
        takesDigests: context && journal.head.digests && config.handoffTokenCap > 0 ? true : undefined,
        isDriven: true,
      });
      journal.commit();
      grantAccess(workspace, journal, threads);
      [this.number, this.turnId, this.failure] = [number, turnId, checkout.failure];
      const running = { choice, allow: prompts[0]?.allow, mark: this.mark, stop: undefined };
      changeQueue(workspace, session, (queue) => ({ ...withSent(queue, prompts, number), ...running }));
      for (const { prompt } of prompts) forgetOriginal(repository, session, prompt);
      clearDraft(workspace, session);
      return { prompts, messages, context, readOnly: journal.head.readOnly ?? false };
    });
  }

  /** Does nothing once the turn is over: something else may have ended it, and an agent may be late. */
  private record<T>(work: (checkout: Checkout, journal: Journal) => T): T | undefined {
    return writeSession(this.workspace, this.session, (journal, checkout) => {
      if (journal.head.running?.turnId !== this.turnId) return undefined;
      const result = work(checkout, journal);
      journal.commit();
      return result;
    });
  }

  private takeSteered(): Message[] {
    const { workspace, session } = this;
    if (this.stopping.signal.aborted || readyToJoin(workspace.repository, session).length === 0) return [];
    const taken = this.record(() => beginJoining(workspace, session, this.number)) ?? [];
    if (taken.length > 0) this.observer.report?.({ type: "joined", prompts: taken.map(({ entry }) => entry) });
    return taken.map(({ message }) => message);
  }

  private confirmSteered(): void {
    const { workspace, session } = this;
    if (readQueue(workspace.repository, session).joining) this.record(() => endJoining(workspace, session));
  }

  private drivenTurn({ prompts, ...begun }: NonNullable<ReturnType<QueuedTurn["begin"]>>): DrivenTurn {
    const { workspace, session, observer } = this;
    const { signal } = this.stopping;
    const env = { ...workspace.host.env, [SENDING_VARIABLE]: this.mark };
    return {
      ...begun,
      workspace: { ...workspace, host: { ...workspace.host, env } },
      session,
      model: this.choice.model,
      signal,
      report: (progress) => {
        if (!signal.aborted) observer.report?.(progress);
      },
      approve: async (permission) =>
        !signal.aborted &&
        (prompts.every(({ allow }) => allow.includes(permission.kind)) ||
          ((await observer.approve?.(permission, signal)) ?? false)),
      defer: (work) => void this.deferred.push(work),
      takeSteered: () => this.takeSteered(),
      confirmSteered: () => this.confirmSteered(),
      beforeCall: (call) => this.record((checkout, journal) => beforeCall(checkout, journal, call)),
      afterCall: (call) => this.record((checkout, journal) => afterCall(checkout, journal, call)),
      checkpoint: (conversation) => {
        if (!signal.aborted) saveCheckpoint(this.workspace.repository, session, "output", conversation);
      },
    };
  }

  private async end({ outcome, ...said }: Ended): Promise<TurnSummary | undefined> {
    const { session, observer } = this;
    const workspace = await reopened(this.workspace);
    const summary = writeSession(workspace, session, (journal, checkout) => {
      if (outcome === "completed") endJoining(workspace, session);
      const conversation = requeueUnread(workspace, session, said);
      if (journal.head.running?.turnId === this.turnId) endTurn(checkout, journal, { outcome, conversation });
      journal.commit();
      this.failure ??= checkout.failure;
      clearTurnFolder(workspace.repository, session);
      changeQueue(workspace, session, () => ({ mark: undefined }));
      return summaryOf(journal, this.number);
    });
    if (this.failure)
      observer.report?.({
        type: "notice",
        text: `This turn has no snapshot, so its changes cannot be undone. ${this.failure}`,
      });
    if (summary) observer.report?.({ type: "ended", ...summary });
    return summary;
  }
}
