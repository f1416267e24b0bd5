/** Writes the commits of imported turns. They have no snapshot, so each repeats the files of the session's tip. */

import { emptySnapshot, type Snapshot } from "../../../git/snapshot/snapshot";
import { snapshotOf } from "../../../git/snapshot/view";
import type { SourceTurn, Stretch } from "../../agents/shared/logs/importer";
import { timeOf } from "../../agents/shared/logs/rows";
import { preview } from "../../base/text";
import { importedPrompt } from "../../logs/title";
import { type Conversation, redactConversation, withSubAgents } from "../../model/conversation";
import type { Span, TurnRecord } from "../../model/state";
import { cluesIn, SubAgentLedger } from "../../model/sub-agents";
import {
  addUsage,
  NO_USAGE,
  type Outcome,
  promptItem,
  type SubAgentLog,
  type Transcript,
} from "../../model/transcript";
import { previewOfTurn } from "../../model/turn-preview";
import { withoutUncapturedFiles } from "../../record/quoted-files";
import { redactText } from "../../secrets/redact";
import { allTurns } from "../../store/find-turn";
import { Journal } from "../../store/journal";
import { type NewSpan, transcriptOf, writeSpan } from "../../store/spans";
import { transcriptIfAnySubAgent, writeSessionCommit } from "../../store/turn-commit";
import type { Workspace } from "../../store/workspace";

/** Older logs do not say that a turn has ended. One that does not end in a reply was cut off, or is still running. */
export function outcomeOf({ outcome, items }: Conversation): Outcome {
  const last = items.findLast(({ kind, source }) => kind !== "notice" && source !== "shell");
  return outcome ?? (last?.kind === "agent_message" ? "completed" : "interrupted");
}

export class TurnWriter {
  tip: string;
  lostAttachments = 0;
  unreadableTimes = 0;
  /** When the latest turn ended. It stands in for a time that the source lacks. */
  clock: number;
  private readonly snapshot: Snapshot;
  /** Made when the first sub-agent is met. */
  private ledger: SubAgentLedger | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly journal: Journal,
    private readonly format: string,
  ) {
    const { objects } = workspace.repository;
    const { tip, updatedAt: at } = journal.state;
    this.clock = at;
    this.snapshot = tip ? snapshotOf(objects, tip) : emptySnapshot(objects);
    this.tip =
      tip ??
      writeSessionCommit(objects, {
        parent: undefined,
        at,
        subject: "Start of session",
        trailers: { Kind: "start", Snapshot: "none" },
        snapshot: this.snapshot,
      });
  }

  /**
   * A turn that is too long for one commit goes on in supplements. The turn's first commit is written last, since it
   * holds the outcome.
   */
  add(turn: SourceTurn, place: Pick<TurnRecord, "number" | "previous" | "imported">): TurnRecord {
    const { number } = place;
    const turnId = this.workspace.host.uuid();
    const supplements: Span[] = [];
    let first: Stretch | undefined;
    let ending: Pick<Transcript, "outcome" | "error" | "model"> = { outcome: "interrupted" };
    let usage = NO_USAGE;
    let endedAt: number | undefined;
    for (const raw of turn.read()) {
      const conversation = this.redacted(withSubAgents(raw.conversation, this.takeSubAgents(raw.conversation)));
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
    const prompt = turn.prompt === undefined ? importedPrompt(turn, items) : this.redact(turn.prompt);
    if (turn.prompt !== undefined) items.unshift(promptItem(turnId, prompt));
    const { outcome, model } = ending;
    const agent = this.short(turn.agent) ?? this.format;
    const details = { Agent: agent, Model: model, Outcome: outcome };
    const span = this.write({ kind: "turn", turn: { number, turnId }, details }, prompt, {
      ...first.conversation,
      ...ending,
    });
    this.tip = span.commit;
    return {
      ...place,
      turnId,
      kind: "turn",
      at,
      endedAt: this.clock,
      preview: previewOfTurn(prompt, items),
      agent,
      model,
      outcome,
      usage,
      project: {},
      projectAfter: {},
      spans: [span, ...supplements],
      undone: false,
      promptId: this.short(turn.promptId),
      label: this.short(turn.label),
      rewound: turn.rewound || undefined,
    };
  }

  /** Stages the rest of a turn that was imported before its end. */
  extend(record: TurnRecord, rest: Conversation, endedAt: number): void {
    const { usage, model } = rest;
    this.clock = Math.max(this.clock, endedAt);
    const late = { number: record.number, span: this.supplement(record, rest), usage, model };
    this.journal.append({
      type: "turn_supplemented",
      at: this.clock,
      ...late,
      ending: { outcome: outcomeOf(rest), endedAt },
    });
  }

  /** What the logs of the sub-agents that this conversation mentions hold beyond what the session has, unredacted. */
  takeSubAgents({ items, readSubAgents }: Conversation): SubAgentLog[] {
    const clues = cluesIn(items);
    const logs = clues.length > 0 ? (readSubAgents?.(clues) ?? []) : [];
    if (logs.length === 0) return [];
    const { objects } = this.workspace.repository;
    this.ledger ??= new SubAgentLedger(
      this.earlierTurns().flatMap((turn) => transcriptIfAnySubAgent(objects, turn)?.subAgents ?? []),
    );
    return this.ledger.takeNew(logs);
  }

  private earlierTurns(): TurnRecord[] {
    const { repository, id, stored } = this.journal;
    return stored ? allTurns(new Journal(repository, id, stored)) : [];
  }

  redacted(raw: Conversation): Conversation {
    const storable = withoutUncapturedFiles(this.workspace, raw);
    const conversation = redactConversation(storable, this.journal.secrets.mask, this.workspace.config.limits.toolText);
    const { error, model } = conversation;
    return { ...conversation, model: this.short(model), error: error && { ...error, code: this.redact(error.code) } };
  }

  private supplement(turn: NewSpan["turn"], conversation: Conversation): Span {
    return this.write({ kind: "supplement", turn }, "", conversation);
  }

  private write(which: Pick<NewSpan, "kind" | "turn" | "details">, prompt: string, conversation: Conversation): Span {
    const heading = { turnId: which.turn.turnId, prompt, outcome: outcomeOf(conversation), paths: [] };
    const span = writeSpan(this.workspace.repository.objects, {
      ...which,
      base: this.tip,
      at: this.clock,
      hasSnapshot: false,
      snapshot: this.snapshot,
      transcript: transcriptOf(heading, conversation),
      native: conversation.native,
      attachments: conversation.attachments,
    });
    return span;
  }

  private redact(text: string): string {
    return redactText(text, this.journal.secrets.mask);
  }

  private short(text: string | undefined): string | undefined {
    return preview(this.redact(text ?? "")) || undefined;
  }
}
