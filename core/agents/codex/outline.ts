/** Sorts the rows of a thread into turns. A task without a prompt, such as a compaction, joins the turn before it. */
import { countOf, fieldsOf } from "../shared/fields";
import type { Mark } from "../shared/logs/rows";
import type { Position, Source } from "../shared/logs/source";
import { promptFormOf } from "./older-rows";
import { endsTurn, eventOf, type Row, turnStartedBy } from "./rows";

export interface RowMark extends Mark {
  source: Source;
  /** The row repeats the usage of the one before it. */
  isRecount: boolean;
}

export interface Turn {
  /** Codex's own id for it, where it had one. */
  turnId: string | undefined;
  /** Counted from 1 over the whole thread. */
  ordinal: number;
  marks: RowMark[];
  promptForms: Set<string>;
  /** The roles of its messages for the model. */
  spoken: Set<unknown>;
  hasUsageRecords: boolean;
  /** Its task has no end. */
  isOpen: boolean;
}

export class Outline {
  readonly live: Turn[] = [];
  readonly abandoned: Turn[] = [];
  /** The rows since a task began that has no prompt yet, or since the start. */
  private waiting: RowMark[] = [];
  private task: { id: string; turn?: Turn } | undefined;
  private isAnswered = false;
  private lastCount = "";
  private readonly openCalls = new Set<unknown>();

  add(row: Row, source: Source, position: Position): void {
    const { type, payload } = row;
    const event = eventOf(row);
    const started = turnStartedBy(row);
    if (started || event === "thread_rolled_back") this.settle();
    if (started) this.task = { id: started };
    if (event === "thread_rolled_back") this.abandon(this.live.length - countOf(payload.num_turns));
    const form = promptFormOf(row);
    if (form) this.notePrompt(form);

    const count =
      event === "token_count" && payload.info ? JSON.stringify(fieldsOf(payload.info).total_token_usage) : "";
    const isCall = type === "response_item" && payload.call_id !== undefined && payload.output === undefined;
    const startsAfresh = isCall && this.openCalls.size === 0;
    const mark = { ...position, source, startsAfresh, isRecount: count === this.lastCount };
    this.lastCount = count || this.lastCount;
    if (isCall) this.openCalls.add(payload.call_id);
    else if (type === "response_item") this.openCalls.delete(payload.call_id);

    const turn = this.task ? this.task.turn : this.live.at(-1);
    (turn?.marks ?? this.waiting).push(mark);
    if (turn && type === "response_item" && (form || payload.role === "assistant")) turn.spoken.add(payload.role);
    if (turn && type === "token_usage_record") turn.hasUsageRecords = true;
    if (isCall || payload.role === "assistant" || event === "agent_message") this.isAnswered = true;
    if (!endsTurn(row)) return;
    if (turn) turn.isOpen = false;
    this.settle();
    this.isAnswered = true;
  }

  /** Ends the current task. */
  settle(): void {
    const last = this.live.at(-1);
    if (last) for (const mark of this.waiting.splice(0)) last.marks.push(mark);
    this.task = undefined;
  }

  /** Keeps only the first `count` turns. */
  abandon(count: number): void {
    for (const turn of this.live.splice(Math.max(0, count))) this.abandoned.push(turn);
    this.isAnswered = true;
  }

  /** A further prompt within a task steers it. Without tasks, a prompt is new unless it is another form of the last. */
  private notePrompt(form: string): void {
    const last = this.live.at(-1);
    const isRepeat = last && !this.isAnswered && !last.promptForms.has(form);
    let turn = this.task?.turn ?? (isRepeat && !(this.task && last.turnId) ? last : undefined);
    if (!turn) {
      const ordinal = this.live.length + this.abandoned.length + 1;
      const empty = { promptForms: new Set<string>(), spoken: new Set(), hasUsageRecords: false, isOpen: false };
      turn = { turnId: undefined, ordinal, marks: [], ...empty };
      this.live.push(turn);
      this.isAnswered = false;
      this.openCalls.clear();
    }
    for (const mark of this.waiting.splice(0)) turn.marks.push(mark);
    turn.promptForms.add(form);
    if (!this.task) return;
    this.task.turn = turn;
    Object.assign(turn, { turnId: this.task.id, isOpen: true });
  }
}
