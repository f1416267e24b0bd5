/** Writes the commits of imported turns. They have no snapshot, so each repeats the files of the session's tip. */
import { emptySnapshot, FORMAT, type Snapshot } from "../../../git/snapshot/snapshot";
import { snapshotOf } from "../../../git/snapshot/view";
import { conversationDigest } from "../../model/fingerprint";
import type { Span, TurnRecord } from "../../model/state";
import { addUsage, type Item, NO_USAGE, type Outcome, preview, type Transcript } from "../../model/transcript";
import { type Conversation, redactConversation } from "../../record/conversation";
import { redactText } from "../../secrets/redact";
import type { Journal } from "../../store/journal";
import { readNativeRows, type SessionCommit, writeSessionCommit } from "../../store/turn-commit";
import type { Workspace } from "../../workspace";
import type { SourceLog, SourceTurn, Stretch } from "./importer";
import { completes, continues, importedItems } from "./late-changes";
import { timeOf } from "./rows";

export function promptOf(turn: SourceTurn, items: readonly Item[]): string {
  const said = items.filter(({ kind }) => kind === "user_message");
  // An exported revert or merge is only a notice.
  const notice = items.find(({ kind }) => kind === "notice");
  return turn.prompt ?? (said.find(({ source }) => source !== "shell") ?? said[0] ?? notice)?.text ?? "";
}

/** Older logs do not say that a turn has ended. One that does not end in a reply was cut off, or is still running. */
function outcomeOf({ outcome, items }: Conversation): Outcome {
  const last = items.findLast(({ kind, source }) => kind !== "notice" && source !== "shell");
  return outcome ?? (last?.kind === "agent_message" ? "completed" : "interrupted");
}

type Identity = Pick<TurnRecord, "number" | "turnId">;

export class TurnWriter {
  tip: string;
  lostAttachments = 0;
  unreadableTimes = 0;
  /** When the latest turn ended. It stands in for a time that the source lacks. */
  clock: number;
  private readonly snapshot: Snapshot;

  constructor(
    private readonly workspace: Workspace,
    private readonly journal: Journal,
    private readonly format: string,
  ) {
    const { objects } = workspace.repository;
    const { tip, updatedAt: at } = journal.head;
    this.clock = at;
    this.snapshot = tip ? snapshotOf(objects, tip) : emptySnapshot(objects);
    const start = { subject: "Start of session", trailers: { Kind: "start", Snapshot: "none" } };
    this.tip = tip ?? writeSessionCommit(objects, { ...start, parent: undefined, at, snapshot: this.snapshot });
  }

  /** A turn that is too long for one commit goes on in supplements. Its own commit waits for its outcome. */
  add(turn: SourceTurn, place: Pick<TurnRecord, "number" | "previous" | "imported">): TurnRecord {
    const { number } = place;
    const turnId = this.workspace.host.uuid();
    const supplements: Span[] = [];
    let first: Stretch | undefined;
    let ending: Pick<Transcript, "outcome" | "error" | "model"> = { outcome: "interrupted" };
    let usage = NO_USAGE;
    let endedAt: number | undefined;
    for (const raw of turn.read()) {
      const conversation = this.redacted(raw.conversation);
      const { error, model } = conversation;
      ending = { outcome: outcomeOf(conversation), error, model: model ?? ending.model };
      usage = addUsage(usage, conversation.usage);
      endedAt = timeOf(raw.endedAt) ?? endedAt;
      this.lostAttachments += raw.lostAttachments ?? 0;
      if (first) supplements.push(this.supplement({ number, turnId }, conversation));
      else first = { ...raw, conversation };
    }
    if (!first) throw new Error("an importer gave a turn without content");
    const at = timeOf(first.at) ?? this.clock;
    if (first.at !== undefined && timeOf(first.at) === undefined) this.unreadableTimes++;
    this.clock = Math.max(at, endedAt ?? at);
    const { items } = first.conversation;
    const prompt = turn.prompt === undefined ? promptOf(turn, items) : this.redact(turn.prompt);
    if (turn.prompt !== undefined)
      items.unshift({ itemId: `${turnId}:prompt`, kind: "user_message", text: prompt, status: "completed" });
    const { outcome, model } = ending;
    const agent = this.short(turn.agent) ?? this.format;
    const trailers = { Kind: "turn", Turn: number, "Turn-Id": turnId, Agent: agent, Model: model, Outcome: outcome };
    const span = this.write({ ...first.conversation, ...ending }, { turnId, prompt }, { subject: prompt, trailers });
    this.tip = span.commit;
    return {
      ...{ ...place, turnId, kind: "turn", at, endedAt: this.clock, preview: preview(prompt), agent, model, outcome },
      ...{ usage, project: {}, projectAfter: {}, spans: [span, ...supplements], undone: false },
      ...{ promptId: this.short(turn.promptId), label: this.short(turn.label), rewound: turn.rewound || undefined },
    };
  }

  /** Whether the source now tells an imported turn otherwise, and not merely further. */
  contradicts(record: TurnRecord, turn: SourceTurn): boolean {
    const items = Array.from(turn.read()).flatMap(({ conversation }) => this.redacted(conversation).items);
    return !continues(items, importedItems(this.workspace.repository.objects, record));
  }

  /** What an imported turn has gained in its log, as one does that was still running. `apply` stages it. */
  *gains(record: TurnRecord, turn: SourceTurn, rowId: SourceLog["rowId"]): Generator<{ apply(): void }> {
    const { objects } = this.workspace.repository;
    const stored = new Map(importedItems(objects, record).map((item) => [item.itemId, item]));
    const unseen = new Set(stored.keys());
    const isNew = (item: Item) => {
      const earlier = stored.get(item.itemId);
      return !earlier || completes(item, earlier);
    };
    const rows = readNativeRows(objects, record);
    // The last stored row is taken again where the agent may have rewritten it.
    let rowsStored = rowId ? new Set(rows.map((row) => rowId(row) ?? row)).size - 1 : rows.length;
    let [logged, counted] = [NO_USAGE, record.usage];
    for (const { conversation: raw, endedAt } of turn.read()) {
      const whole = this.redacted(raw);
      const [items, native] = [whole.items.filter(isNew), whole.native.slice(Math.max(0, rowsStored))];
      for (const { itemId } of whole.items) unseen.delete(itemId);
      rowsStored -= whole.native.length;
      logged = addUsage(logged, whole.usage);
      const hasEnded = unseen.size === 0 && whole.outcome !== undefined && whole.outcome !== "interrupted";
      if (items.length === 0 && !(hasEnded && record.outcome === "interrupted")) continue;
      const usage = { ...NO_USAGE };
      for (const key of ["input", "output", "cacheRead", "cacheWrite"] as const)
        usage[key] = Math.max(0, logged[key] - counted[key]);
      counted = addUsage(counted, usage);
      const ending = { outcome: outcomeOf(whole), endedAt: Math.max(record.endedAt, timeOf(endedAt) ?? 0) };
      const apply = () => {
        this.clock = Math.max(this.clock, ending.endedAt);
        const span = this.supplement(record, { ...whole, items, native, usage, outcome: ending.outcome });
        const late = { number: record.number, span, usage, model: whole.model, ending };
        this.journal.append({ type: "turn_supplemented", at: this.clock, ...late });
      };
      yield { apply };
    }
  }

  private supplement({ number, turnId }: Identity, conversation: Conversation): Span {
    const trailers = { Kind: "supplement", Turn: number, "Turn-Id": turnId };
    return this.write(conversation, { turnId, prompt: "" }, { subject: `More of turn ${number}`, trailers });
  }

  private write(
    conversation: Conversation,
    heading: Pick<Transcript, "turnId" | "prompt">,
    { subject, trailers }: Pick<SessionCommit, "subject" | "trailers">,
  ): Span {
    const { items, native, attachments, usage, model, error } = conversation;
    const outcome = outcomeOf(conversation);
    const transcript = { format: FORMAT, ...heading, outcome, error, model, usage, items, paths: [] };
    const commit = writeSessionCommit(this.workspace.repository.objects, {
      ...{ parent: this.tip, at: this.clock, subject, trailers: { ...trailers, Snapshot: "none" } },
      ...{ snapshot: this.snapshot, transcript, native, attachments },
    });
    return { base: this.tip, commit, hasSnapshot: false, digest: conversationDigest(transcript) };
  }

  private redacted(raw: Conversation): Conversation {
    const conversation = redactConversation(raw, this.journal.secrets.mask, this.workspace.config.limits.toolText);
    const { error, model } = conversation;
    return { ...conversation, model: this.short(model), error: error && { ...error, code: this.redact(error.code) } };
  }

  private redact(text: string): string {
    return redactText(text, this.journal.secrets.mask);
  }

  private short(text: string | undefined): string | undefined {
    return preview(this.redact(text ?? "")) || undefined;
  }
}
