/**
 * Sorts the rows of a whole log into turns. A row belongs to the turn of its parent, and a turn follows the one that its
 * prompt hangs from. So parallel calls, which hang beside the line, stay in their turn, and a rewind shows as a branch.
 */
import type { Mark } from "../shared/logs/rows";
import type { Position } from "../shared/logs/source";
import { isCompaction, type Row, slashCommandOf, textOf, userRowKind } from "./rows";

export interface Turn {
  /** The `uuid` of its first row. */
  key: string;
  promptId?: string;
  /** As it was typed, if a slash command began the turn. */
  command?: string;
  /** It began with a prompt, or the model has answered in it. */
  isReal: boolean;
  before: Turn | undefined;
  marks: Mark[];
}

export class Outline {
  private readonly all: Turn[] = [];
  private readonly owners = new Map<string, Turn>();
  /** The turn of the newest message. */
  private current: Turn | undefined;
  private lastReply: string | undefined;
  /** Some tools rewrite a log without its links, and then no row is a new root. */
  private isLinked = false;

  has(uuid: string): boolean {
    return this.owners.has(uuid);
  }

  /** For a row that holds no conversation, but from which others may hang. */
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
      turn = { key: row.uuid, promptId, command, isReal: kind === "prompt", before: above, marks: [] };
      this.all.push(turn);
    }
    // The command has run in Claude Code itself, so no later reply is to it.
    if (text.startsWith("<local-command-std") && !turn.isReal) turn.command = undefined;
    const isReply = row.type === "assistant" && row.message?.model !== "<synthetic>";
    if (isReply && (turn.command !== undefined || !turn.before)) turn.isReal = true;
    const reply = isReply ? (row.message?.id ?? row.uuid) : this.lastReply;
    turn.marks.push({ ...position, startsAfresh: reply !== this.lastReply });
    this.lastReply = reply;
    this.owners.set(row.uuid, turn);
    if (row.message || !this.current) this.current = turn;
    if (isReply && this.owners.has(parent ?? "")) this.isLinked = true;
  }

  /** What began no real turn joins the one before it, or failing that the first. */
  finish(): { live: Turn[]; abandoned: Turn[] } {
    const line: Turn[] = [];
    for (let turn = this.current; turn; turn = turn.before) line.push(turn);
    const live: Turn[] = [];
    let leading: Mark[] = [];
    for (const turn of line.reverse()) {
      const last = live.at(-1);
      if (turn.isReal) live.push({ ...turn, marks: last ? turn.marks : leading.concat(turn.marks) });
      else if (last) last.marks = last.marks.concat(turn.marks);
      else leading = leading.concat(turn.marks);
    }
    // A compaction and the command that caused it hang from different rows, but a resume needs them in order.
    for (const { marks } of live) marks.sort((a, b) => a.start - b.start);
    const kept = new Set(line);
    return { live, abandoned: this.all.filter((turn) => turn.isReal && !kept.has(turn)) };
  }
}
