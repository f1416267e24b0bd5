/**
 * Sorts the rows of a thread into turns, for an import. "Thread" is Codex's word for a conversation, and a "task" runs
 * from `task_started` to its end. A task without a prompt, such as a compaction, joins the turn before it.
 */
import { countOf, fieldsOf } from "../shared/fields";
import type { RowRef } from "../shared/logs/rows";
import type { Position, Source } from "../shared/logs/source";
import { promptFormOf } from "./older-rows";
import { endsTurn, eventOf, type Row, turnStartedBy } from "./rows";

export interface ThreadRowRef extends RowRef {
  source: Source;
  /** The row repeats the usage of the one before it. */
  isRecount: boolean;
}

export interface OutlinedTurn {
  /** Codex's own id for the turn. Older versions logged none. */
  turnId: string | undefined;
  /** Counted from 1 over the whole thread. */
  ordinal: number;
  refs: ThreadRowRef[];
  /** The forms in which the prompt has been seen: see `promptFormOf`. */
  promptForms: Set<string>;
  /** The roles, such as `user`, whose messages the turn has as rows for the model. */
  loggedRoles: Set<unknown>;
  hasUsageRecords: boolean;
  /** The log does not show the end of the turn's task. */
  isOpen: boolean;
}

export class ThreadOutline {
  readonly live: OutlinedTurn[] = [];
  readonly abandoned: OutlinedTurn[] = [];
  /** Rows that belong to no turn yet: those of a task whose prompt has not come, or those at the start of the file. */
  private waiting: ThreadRowRef[] = [];
  private task: { id: string; turn?: OutlinedTurn } | undefined;
  private isAnswered = false;
  private lastCount = "";
  private readonly openCalls = new Set<unknown>();

  add(row: Row, source: Source, position: Position): void {
    const { type, payload } = row;
    const event = eventOf(row);
    const started = turnStartedBy(row);
    if (started || event === "thread_rolled_back") this.endTask();
    if (started) this.task = { id: started };
    if (event === "thread_rolled_back") this.abandon(this.live.length - countOf(payload.num_turns));
    const form = promptFormOf(row);
    if (form) this.notePrompt(form);

    const count =
      event === "token_count" && payload.info ? JSON.stringify(fieldsOf(payload.info).total_token_usage) : "";
    const isCall = type === "response_item" && payload.call_id !== undefined && payload.output === undefined;
    const canStartStretch = isCall && this.openCalls.size === 0;
    const ref = { ...position, source, canStartStretch, isRecount: count === this.lastCount };
    this.lastCount = count || this.lastCount;
    if (isCall) this.openCalls.add(payload.call_id);
    else if (type === "response_item") this.openCalls.delete(payload.call_id);

    const turn = this.task ? this.task.turn : this.live.at(-1);
    (turn?.refs ?? this.waiting).push(ref);
    if (turn && type === "response_item" && (form || payload.role === "assistant")) turn.loggedRoles.add(payload.role);
    if (turn && type === "token_usage_record") turn.hasUsageRecords = true;
    if (isCall || payload.role === "assistant" || event === "agent_message") this.isAnswered = true;
    if (!endsTurn(row)) return;
    if (turn) turn.isOpen = false;
    this.endTask();
    this.isAnswered = true;
  }

  /** If the task had no prompt, its rows join the turn before it. */
  endTask(): void {
    const last = this.live.at(-1);
    if (last) for (const ref of this.waiting.splice(0)) last.refs.push(ref);
    this.task = undefined;
  }

  /** Keeps only the first `count` turns. */
  abandon(count: number): void {
    for (const turn of this.live.splice(Math.max(0, count))) this.abandoned.push(turn);
    this.isAnswered = true;
  }

  /**
   * Starts a turn if the prompt is a new one. A second prompt within a task only steers that task. In older logs
   * without tasks, a prompt is new unless it is the last prompt again in another form.
   */
  private notePrompt(form: string): void {
    const last = this.live.at(-1);
    const isRepeat = last && !this.isAnswered && !last.promptForms.has(form);
    let turn = this.task?.turn ?? (isRepeat && !(this.task && last.turnId) ? last : undefined);
    if (!turn) {
      const ordinal = this.live.length + this.abandoned.length + 1;
      turn = {
        turnId: undefined,
        ordinal,
        refs: [],
        promptForms: new Set(),
        loggedRoles: new Set(),
        hasUsageRecords: false,
        isOpen: false,
      };
      this.live.push(turn);
      this.isAnswered = false;
      this.openCalls.clear();
    }
    for (const ref of this.waiting.splice(0)) turn.refs.push(ref);
    turn.promptForms.add(form);
    if (!this.task) return;
    this.task.turn = turn;
    Object.assign(turn, { turnId: this.task.id, isOpen: true });
  }
}
