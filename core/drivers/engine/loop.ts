import type { JSONObject, SharedV3ProviderMetadata } from "@ai-sdk/provider";
import { newItem } from "../../agents/shared/new-item";
import type { ReasoningSent } from "../../config/schema";
import type { Conversation } from "../../model/conversation";
import type { UserMessage } from "../../model/messages";
import { addUsage, type Item, NO_USAGE, type Outcome, tokensIn } from "../../model/transcript";
import { listAttached, storedName } from "../../store/attachments";
import { knownSecrets } from "../../store/known-secrets";
import { requireSession } from "../../store/sessions";
import { readAttachment } from "../../store/turn-commit";
import type { DrivenTurn } from "../shared/driver";
import { pendingCall, runCalls } from "./calls";
import type { Remedy } from "./error-table";
import { ModelFailure, remedyFor } from "./failure";
import { type HistoryEntry, isSummary, note, pastEntries, tokensOf, visibleEntries } from "./history";
import { instructionsFor } from "./instructions";
import type { Model } from "./models";
import { modelPrompt } from "./prompt";
import { requestReply } from "./request";
import type { ModelReply, ReplyPart } from "./stream";
import { summarise } from "./summary";
import { toolsFor } from "./tools/registry";
import type { Tool } from "./tools/tool";

/**
 * The share of the context at which the history is summarised. The rest is for the response, and for the error in our
 * estimate.
 */
const COMPACT_AT = 0.8;

const REASONING_ASKED_FOR: Partial<Record<Remedy, ReasoningSent>> = { drop_reasoning: "none", send_reasoning: "all" };

type Ending = Pick<Conversation, "error"> & { outcome: Outcome };

/** One turn of the built-in engine: ask the model, run its calls, and again until it has none. */
export class TurnLoop {
  private readonly items: Item[] = [];
  private readonly files = new Map<string, Buffer>();
  private readonly metadata = new Map<string, SharedV3ProviderMetadata>();
  /** By step. */
  private readonly echoes = new Map<unknown, JSONObject>();
  private readonly past: HistoryEntry[];
  private readonly tools: Tool[];
  private readonly instructions: string;
  /** It changes if the server refuses a request for having too much reasoning, or too little. */
  private reasoning: ReasoningSent;
  private usage = NO_USAGE;
  /** How many more tokens the server counted in the last request than we had estimated. */
  private underestimate = 0;
  /** The words of a response that has not ended. */
  private unfinished = "";

  constructor(
    private readonly turn: DrivenTurn,
    private readonly model: Model,
  ) {
    const { repository, config } = turn.workspace;
    this.past = pastEntries(requireSession(repository, turn.session), config);
    this.reasoning = model.reasoning;
    this.tools = toolsFor(turn);
    this.instructions = instructionsFor(repository.root, turn.readOnly, repository.env);
  }

  async run(): Promise<Conversation & Ending> {
    const { context, messages, signal } = this.turn;
    if (context) this.items.push(note(this.newId(), context));
    this.addMessages(messages);
    const ending = await this.converse().catch((error: unknown): Ending => {
      if (signal.aborted) return { outcome: "cancelled" };
      if (error instanceof ModelFailure) return failed(error.code, error.message + this.adviceOn(error));
      throw error;
    });
    if (this.unfinished.trim())
      this.items.push({ itemId: this.newId(), kind: "agent_message", text: this.unfinished, status: ending.outcome });
    return { ...this.conversation(), ...ending };
  }

  private async converse(): Promise<Ending> {
    const { turn } = this;
    const { maxSteps } = turn.workspace.config.engine;
    for (let step = 1; ; step++) {
      const { parts, echo, isCutShort, isRefusal } = await this.respond();
      if (isRefusal) return failed("refused", `${this.model.name} declined to go on.`);
      this.echoes.set(step, echo);
      const calls = parts.map((part) => this.addPart(part, step)).filter(({ kind }) => kind === "tool");
      if (calls.length === 0)
        return isCutShort ? failed("output_limit", "The reply reached the model's limit.") : { outcome: "completed" };
      this.checkpoint();
      await runCalls(turn, this.tools, calls, () => this.checkpoint());
      turn.signal.throwIfAborted();
      if (step === maxSteps)
        return failed("step_limit", `Stopped after ${maxSteps} steps (engine.maxSteps). Send a prompt to go on.`);
      this.addMessages(turn.takeSteered());
      turn.confirmSteered();
    }
  }

  /** Asks again after a refusal that says what the request has to be like. Each remedy is tried once. */
  private async respond(): Promise<ModelReply> {
    const { contextTokens } = this.turn.workspace.config.engine;
    const tried = new Set<Remedy>();
    let visible = this.visible();
    if (tokensOf(visible) + this.underestimate > contextTokens * COMPACT_AT && (await this.compact())) {
      tried.add("compact");
      visible = this.visible();
    }
    for (;;) {
      try {
        return await this.request(visible);
      } catch (error) {
        const remedy = remedyFor(error);
        if (!remedy || tried.has(remedy) || !(await this.apply(remedy))) throw error;
        tried.add(remedy);
        this.unfinished = "";
        visible = this.visible();
      }
    }
  }

  /** False if the next request would be the same. */
  private async apply(remedy: Remedy): Promise<boolean> {
    if (remedy === "compact") return this.compact();
    const before = this.reasoning;
    this.reasoning = REASONING_ASKED_FOR[remedy] ?? before;
    return this.reasoning !== before;
  }

  private adviceOn({ code }: ModelFailure): string {
    if (code !== "context_full") return "";
    const cause = this.turn.workspace.config.engine.summaries ? "" : "engine.summaries is off; ";
    return ` (${cause}\`mendcode handoff\` goes on with a short history)`;
  }

  private async request(entries: readonly HistoryEntry[]): Promise<ModelReply> {
    const { objects } = this.turn.workspace.repository;
    const reply = await requestReply(this.model, {
      prompt: modelPrompt(this.instructions, entries, {
        protocol: this.model.type,
        reasoning: this.reasoning,
        echo: ({ turn, item }) => (turn ? undefined : this.echoes.get(item.step)),
        attachment: ({ turn }, name) => (turn ? readAttachment(objects, turn, name) : this.files.get(name)),
        metadata: ({ turn, item }) => (turn ? undefined : this.metadata.get(item.itemId)),
      }),
      tools: this.tools.map(({ declaration }) => declaration),
      signal: this.turn.signal,
      onText: (type, text) => {
        if (type === "text") this.unfinished += text;
        this.turn.report({ type, text });
      },
      onRetry: (text) => this.retrying(text),
    });
    this.unfinished = "";
    this.underestimate = Math.max(0, tokensIn(reply.usage) - tokensOf(entries));
    this.usage = addUsage(this.usage, reply.usage);
    return reply;
  }

  /** Summarises all but the prompts that are not answered yet. False if there is nothing else, or summaries are off. */
  private async compact(): Promise<boolean> {
    const { workspace, signal } = this.turn;
    if (!workspace.config.engine.summaries) return false;
    const answered = this.items.findLastIndex((item) => item.kind === "tool" || isSummary(item)) + 1;
    const entries = this.entries().slice(0, this.past.length + answered);
    if (visibleEntries(entries, workspace.config.engine.contextTokens).length < 2) return false;
    this.turn.report({ type: "notice", text: "The context is full. Summarising the conversation so far…" });
    const onRetry = (text: string) => this.retrying(text);
    const { item, usage } = await summarise(workspace, this.model, entries, { signal, onRetry });
    this.items.splice(answered, 0, item);
    this.usage = addUsage(this.usage, usage);
    this.checkpoint();
    return true;
  }

  private retrying(text: string): void {
    this.unfinished = "";
    this.turn.report({ type: "notice", text });
  }

  private addMessages(messages: readonly UserMessage[]): void {
    for (const { text, attachments } of messages) {
      for (const file of attachments) this.files.set(storedName(file), file.content);
      this.items.push(newItem(this.newId(), "user_message", text, listAttached(attachments)));
    }
    if (messages.length > 0) this.checkpoint();
  }

  private addPart(part: ReplyPart, step: number): Item {
    // Some servers give every call the same id.
    const hasOwnId = part.type === "call" && part.id && !this.items.some(({ itemId }) => itemId === part.id);
    const itemId = hasOwnId ? part.id : this.newId();
    const textKind = part.type === "text" ? "agent_message" : "reasoning";
    const item =
      part.type === "call" ? pendingCall(itemId, part.name, part.json) : newItem(itemId, textKind, part.text);
    item.step = step;
    if (part.metadata) this.metadata.set(itemId, part.metadata);
    if (item.text.trim() || part.metadata) this.items.push(item);
    return item;
  }

  private entries(): HistoryEntry[] {
    const known = knownSecrets(this.turn.workspace.repository);
    return [...this.past, ...this.items.map((item) => ({ item, known }))];
  }

  private visible(): HistoryEntry[] {
    const reasoningOf = this.reasoning === "all" ? this.model.name : undefined;
    return visibleEntries(this.entries(), this.turn.workspace.config.engine.contextTokens, reasoningOf);
  }

  private newId(): string {
    return this.turn.workspace.host.uuid();
  }

  private conversation(): Conversation {
    const attachments = Array.from(this.files, ([name, content]) => ({ name, content }));
    const items = this.items.map((item) => ({ ...item }));
    return { items, native: [], attachments, usage: this.usage, model: this.model.name };
  }

  private checkpoint(): void {
    this.turn.checkpoint(this.conversation());
  }
}

function failed(code: string, message: string): Ending {
  return { outcome: "failed", error: { code, message } };
}
