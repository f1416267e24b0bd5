/**
 * Sorts the rows of a whole log into turns, for an import. A row belongs to the same turn as its parent row, and a turn
 * follows the turn that holds its prompt's parent. Parallel calls, which are siblings, thus stay in their turn, and a
 * rewind leaves two turns that follow the same one.
 */
import type { RowRef } from "../shared/logs/rows";
import type { Position } from "../shared/logs/source";
import { idIfMade } from "./queue";
import { isCompaction, type Row, slashCommandOf, textOf, userRowKind } from "./rows";

export interface LogRowRef extends RowRef {
  /** The row itself, if it is not in the file: see `queue.ts`. */
  made?: Row;
}

export interface OutlinedTurn {
  /** The `uuid` of its first row. */
  key: string;
  promptId?: string;
  /** The slash command that began the turn, as it was typed. */
  command?: string;
  /** The turn began with a prompt, or the model has answered in it. False for a local command such as `/clear`. */
  isReal: boolean;
  before: OutlinedTurn | undefined;
  refs: LogRowRef[];
}

export class LogOutline {
  private readonly all: OutlinedTurn[] = [];
  private readonly owners = new Map<string, OutlinedTurn>();
  /** The turn of the newest message. */
  private current: OutlinedTurn | undefined;
  private lastReply: string | undefined;
  /**
   * Whether rows have been seen to name their parents. Some tools rewrite a log without those links, and a prompt with
   * no parent then does not mean a new conversation.
   */
  private isLinked = false;

  has(uuid: string): boolean {
    return this.owners.has(uuid);
  }

  /** Notes a row that holds no conversation, since later rows may name it as their parent. */
  link(uuid: string, parent: unknown): void {
    const owner = (typeof parent === "string" && this.owners.get(parent)) || this.current;
    if (owner && !this.owners.has(uuid)) this.owners.set(uuid, owner);
  }

  add(row: Row, position: Position): void {
    const kind = userRowKind(row);
    const text = kind === "notice" ? textOf(row.message?.content) : "";
    const command = slashCommandOf(text);
    const parent = isCompaction(row) ? row.logicalParentUuid : row.parentUuid;
    const isRoot = kind === "prompt" && parent === null && this.isLinked;
    const above = isRoot ? undefined : (this.owners.get(parent ?? "") ?? this.current);
    let turn = above;
    if (!turn || kind === "prompt" || command !== undefined) {
      const promptId = row.turnPromptId ?? row.promptId ?? undefined;
      turn = { key: row.uuid, promptId, command, isReal: kind === "prompt", before: above, refs: [] };
      this.all.push(turn);
    }
    // Output of this kind means that Claude Code ran the command itself, so no later reply answers the command.
    if (text.startsWith("<local-command-std") && !turn.isReal) turn.command = undefined;
    const isReply = row.type === "assistant" && row.message?.model !== "<synthetic>";
    if (isReply && (turn.command !== undefined || !turn.before)) turn.isReal = true;
    const reply = isReply ? (row.message?.id ?? row.uuid) : this.lastReply;
    turn.refs.push({ ...position, canStartStretch: reply !== this.lastReply, made: idIfMade(row) ? row : undefined });
    this.lastReply = reply;
    this.owners.set(row.uuid, turn);
    if (row.message || !this.current) this.current = turn;
    if (isReply && this.owners.has(parent ?? "")) this.isLinked = true;
  }

  /**
   * The rows of a turn that is not real join the real turn before it. If there is none before it, they join the first.
   */
  finish(): { live: OutlinedTurn[]; abandoned: OutlinedTurn[] } {
    const chain: OutlinedTurn[] = [];
    for (let turn = this.current; turn; turn = turn.before) chain.push(turn);
    const live: OutlinedTurn[] = [];
    let leading: LogRowRef[] = [];
    for (const turn of chain.reverse()) {
      const last = live.at(-1);
      if (turn.isReal) live.push({ ...turn, refs: last ? turn.refs : leading.concat(turn.refs) });
      else if (last) last.refs = last.refs.concat(turn.refs);
      else leading = leading.concat(turn.refs);
    }
    // A compaction and the command that caused it have different parents, but a resume needs them in the log's order.
    for (const { refs } of live) refs.sort((a, b) => a.start - b.start);
    const kept = new Set(chain);
    return { live, abandoned: this.all.filter((turn) => turn.isReal && !kept.has(turn)) };
  }
}
