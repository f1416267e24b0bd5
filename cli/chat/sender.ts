/** Sends a chat's prompts through `send`, and knows what is running and what it asks. */
import type { Policy } from "../../core/config/schema";
import type { Permission } from "../../core/drivers/shared/driver";
import type { UserMessage } from "../../core/model/messages";
import { queryQueue } from "../../core/query/queue";
import { choose } from "../../core/send/agents";
import type { ChatSession } from "../../core/send/chat-session";
import { locateSession } from "../../core/send/control";
import { promote } from "../../core/send/queue";
import { enqueue, redeem, type Ticket } from "../../core/send/send";
import type { Observer, TurnEvent } from "../../core/send/turn";
import type { Choice } from "../../core/store/queue-state";
import type { Workspace } from "../../core/store/workspace";
import { queuedInWords } from "../shared/sending";
import { count } from "../terminal/text";
import type { Transcript } from "./transcript";

interface Question {
  kind: Permission["kind"];
  answer(isAllowed: boolean): void;
}

export interface SenderOptions {
  choice: Choice;
  /** What the command line has named. */
  asked: Partial<Choice>;
  allow: readonly Permission["kind"][];
}

export class Sender {
  /** What the next prompt goes to. */
  choice: Choice;
  queued: string[] = [];
  workingSince: number | undefined;
  private asking: Question | undefined;
  /** An agent may ask about several calls at once. Each question waits for the one before. */
  private lastAnswer = Promise.resolve(false);
  private readonly runs = new Set<Promise<void>>();
  private cancelling = new AbortController();
  /** What the user has chosen, until a turn has begun and the session keeps it. */
  private asked: Partial<Choice>;
  /** By an answer. These are not given to `send`, or the next prompt could not join a turn that began without them. */
  private readonly allowed = new Set<Permission["kind"]>();

  constructor(
    private readonly session: ChatSession,
    private readonly transcript: Transcript,
    private readonly options: SenderOptions,
    private readonly onChange: () => void,
  ) {
    this.choice = options.choice;
    this.asked = options.asked;
  }

  get isCancelling(): boolean {
    return this.cancelling.signal.aborted && this.runs.size > 0;
  }

  get question(): Permission["kind"] | undefined {
    return this.asking?.kind;
  }

  setModel(model: string | undefined): void {
    this.asked = { ...this.asked, model };
    this.choice = { ...this.choice, model };
  }

  /** Returns once the prompt is in the queue. `onUnsent` is for a failure after that, by which it has left the queue unsent. */
  async send(message: UserMessage, policy: Policy | undefined, onUnsent: (error: unknown) => void): Promise<void> {
    // A prompt that joined the queue now would be held by the cancel.
    if (this.isCancelling) await this.idle();
    const session = await this.session.settle();
    const workspace = await this.session.workspace();
    if (workspace.problem) throw workspace.problem;
    const request = { message, session, isNew: !session, ...this.asked, policy, allow: [...this.options.allow] };
    const ticket = await enqueue(workspace, request);
    this.session.id = ticket.session;
    if (this.runs.size === 0) this.cancelling = new AbortController();
    const isForOthers = !ticket.isRunner && this.runs.size === 0;
    if (isForOthers) this.transcript.prompt(message.text);
    if (ticket.isRunner || isForOthers) return this.track(this.run(ticket).catch(onUnsent));
    const { queued } = await redeem(ticket, {});
    if (queued && policy === "after-tools" && !queued.joinsTurn) this.transcript.remark(queuedInWords(queued));
    this.readQueue(ticket.workspace);
  }

  /** Does what `queue send` does: runs a held queue, or with `name` sends that prompt now. */
  async release(session: string, name: string | undefined): Promise<void> {
    if (this.isCancelling) await this.idle();
    const located = await locateSession(await this.session.workspace(), session);
    const ticket = promote(located, name ?? "1", name === undefined ? undefined : "immediate", true);
    if (!ticket.isRunner) return;
    this.cancelling = new AbortController();
    this.track(this.run(ticket, { isOwn: false }).catch((error) => this.transcript.failure(error)));
  }

  answer(isAllowed: boolean, { always = false } = {}): void {
    if (this.asking && always) this.allowed.add(this.asking.kind);
    this.asking?.answer(isAllowed);
  }

  cancel(): void {
    this.cancelling.abort();
  }

  async idle(): Promise<void> {
    await Promise.all(this.runs);
  }

  /** For after a command, which may have changed the queue, the model or the session. */
  async refresh(): Promise<void> {
    const workspace = await this.session.workspace();
    this.readQueue(workspace);
    this.choice = await choose(workspace, await this.session.journal(), this.asked);
  }

  private track(run: Promise<void>): void {
    this.workingSince ??= Date.now();
    const tracked = run.finally(() => {
      this.runs.delete(tracked);
      if (this.runs.size === 0) this.workingSince = undefined;
      this.onChange();
    });
    this.runs.add(tracked);
  }

  private async run(ticket: Ticket, { isOwn = true } = {}): Promise<void> {
    const { workspace, isRunner } = ticket;
    const observer: Observer = {
      signal: this.cancelling.signal,
      report: (event) => this.report(event, workspace),
      approve: (permission, signal) => {
        this.lastAnswer = this.lastAnswer.then(() => this.ask(permission, signal));
        return this.lastAnswer;
      },
    };
    if (!isRunner) this.transcript.remark("Another terminal is running this session, and will send the prompt.");
    const { answer, held } = await redeem(ticket, observer, { waits: true, isOwn });
    if (answer && !isRunner) {
      this.transcript.reply(answer.text);
      this.report({ type: "ended", title: "", ...answer }, workspace);
    }
    this.readQueue(await this.session.workspace());
    if (held > 0)
      this.transcript.remark(
        `The queue is held with ${count(held, "prompt")}. Your next prompt or /queue send runs it, and /queue drop --all empties it.`,
      );
  }

  private report(event: TurnEvent, workspace: Workspace): void {
    this.transcript.show(event, [workspace.repository.root]);
    if (event.type === "begun") {
      this.choice = { agent: event.agent, model: event.model };
      this.workingSince = Date.now();
      if (event.agent === (this.asked.agent ?? event.agent) && event.model === (this.asked.model ?? event.model))
        this.asked = {};
    }
    if (event.type === "begun" || event.type === "joined") this.readQueue(workspace);
    this.onChange();
  }

  private async ask({ kind, summary }: Permission, signal: AbortSignal): Promise<boolean> {
    if (signal.aborted || this.allowed.has(kind)) return !signal.aborted;
    const { promise, resolve } = Promise.withResolvers<boolean>();
    const withdraw = () => resolve(false);
    signal.addEventListener("abort", withdraw);
    this.transcript.remark(summary, (line) => line);
    this.asking = { kind, answer: resolve };
    this.onChange();
    const isAllowed = await promise;
    signal.removeEventListener("abort", withdraw);
    this.asking = undefined;
    this.onChange();
    return isAllowed;
  }

  private readQueue({ repository }: Workspace): void {
    const { id } = this.session;
    this.queued = id ? queryQueue(repository, id).prompts.map(({ text }) => text) : [];
  }
}
