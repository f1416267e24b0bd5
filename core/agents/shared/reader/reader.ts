/**
 * An adapter says once what the rows of its agent's log mean, by splitting each row into parts. All else follows:
 *
 *                     ┌─▶ conversation.ts ─▶ live.ts, branch.ts   items, tokens and stored rows, for hooks and `import`
 *     row ─▶ parts ───┼─▶ resuming.ts                             the rows of a rebuilt conversation
 *                     └─▶ editing.ts                              the same change in the rows as in an item
 *
 * A part's functions change its row in place, so each use parses rows of its own.
 */
import type { SubAgentReader } from "../../../model/sub-agents";
import type { Item, Outcome, SubAgent, Transcript, Usage } from "../../../model/transcript";
import type { SplitPrompt } from "../typed-text";

/** An image or document as the agent logs it. `detach` leaves only this name of it in the row. */
export interface LoggedFile {
  mime: string;
  base64: string;
  detach(name: string): void;
}

/** The same in a stored row. `attach` puts the content back, or is given undefined if that is no longer stored. */
export interface StoredFile {
  name: string;
  attach(base64: string | undefined): void;
}

export type RowFile = LoggedFile | StoredFile;

interface Content {
  /** The `itemId`. A call and its result have the same. */
  id: string;
  /** For an agent that logs a thing twice. The copy for the model makes no item, and an edit needs only that one. */
  only?: "model" | "screen";
  files?: RowFile[];
  /** Takes the part out of its row. Without this, the whole row goes. So does a row whose last content has gone. */
  remove?(): void;
}

interface Rewordable extends Content {
  /** Absent if `edit` has to refuse. For a prompt, `text` is the whole message, with its context. */
  write?(text: string): void;
}

/** What the user typed. Unless it `joinsTurn`, it starts a turn. */
export type PromptPart = Rewordable & { kind: "prompt"; text: SplitPrompt; promptId?: string; joinsTurn?: boolean };

/** A script is a call that makes others. Those are recorded in its place, under ids that the model never sees. */
export type CallPart = Content & {
  kind: "call";
  tool: NonNullable<Item["tool"]>;
  subAgent?: SubAgent;
  isScript?: boolean;
  /** It may have no result, as with a tool that is built into the model's API. Any other is then `interrupted`. */
  needsNoResult?: boolean;
};

export type ResultPart = Rewordable & {
  kind: "result";
  text: string;
  status: "completed" | "failed" | "cancelled" | "interrupted";
  /** Added to what the call has said of it. */
  subAgent?: SubAgent;
};

export type ContentPart =
  | PromptPart
  | CallPart
  | ResultPart
  /** With no text, these two make no item. Reasoning is signed, so it cannot be reworded. */
  | (Rewordable & { kind: "reply"; text: string })
  | (Content & { kind: "reasoning"; text: string })
  /** A command that the user ran from the agent's prompt. */
  | (Content & { kind: "shell"; text: string })
  | (Content & { kind: "notice"; text: string; status?: "failed"; subAgent?: SubAgent });

export type Part =
  | ContentPart
  /** A row before a prompt that already belongs to its turn. */
  | { kind: "turn_start"; promptId: string }
  /** What the agent added for the model, such as a mentioned file. Right after a prompt, it is deleted with that. */
  | { kind: "context"; files?: RowFile[] }
  /** What mendcode told the model. It is not stored: it may speak of undone turns, and a resume gets a fresh one. */
  | { kind: "briefing"; remove?(): void }
  /** Ties the row to reasoning, and is removed with that. */
  | { kind: "signature"; remove?(): void }
  /** Each row that a compaction writes has one. The one with an `id` makes the notice. */
  | { kind: "compaction"; id?: string; files?: RowFile[] }
  /**
   * One request. Of the parts with one `id`, only the last counts. `cost` is the agent's own figure, in dollars, and
   * `cacheWriteHour` the part of `cacheWrite` that is kept for an hour, at a higher price.
   */
  | { kind: "usage"; usage: Usage; id?: string; cost?: number; cacheWriteHour?: number }
  | { kind: "model"; model: string }
  /** The last one says how the turn has ended. With no outcome, it goes on. One that `yields` replaces no outcome. */
  | { kind: "ending"; outcome?: Outcome; error?: Transcript["error"]; yields?: boolean };

export interface Reader<Row = unknown> {
  /** Takes a logged value or a stored one. Undefined for any that is no row of the main conversation. */
  parse(value: unknown): Row | undefined;
  /** In order. */
  partsOf(row: Row): Part[];
  /** What history keeps of a row for a resume, once its files are detached. Undefined for nothing. */
  stored(row: Row): unknown;
  /** Of stored rows with one id, the last counts, in the place of the first. */
  idOf?(row: Row): string | undefined;
  /** What has to stand in for a row that is left out, since other rows may name it. */
  placeholderFor?(row: Row): Row;
  /** For an agent whose items span several rows: the parts of all rows, as they are to become items. */
  join?(parts: readonly Part[]): Part[];
}

/** A reader for a log that only grows, by rows that form a chain or a tree. */
export interface LogReader<Row> extends Reader<Row> {
  idOf(row: Row): string;
  /** Null at a root. By default, and for an id that is not in the log, it is the row before. */
  parentOf?(row: Row): string | null | undefined;
  /** Epoch milliseconds or ISO 8601. */
  timeOf(row: Row): unknown;
  /** `log` is undefined in an import from a pipe or an address. */
  subAgentsOf?(log: string | undefined): SubAgentReader;
}
