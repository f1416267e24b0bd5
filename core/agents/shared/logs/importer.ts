/** What each format has to provide. */

import type { Environment } from "../../../../git/base/environment";
import type { Conversation } from "../../../model/conversation";
import type { Fields } from "../fields";
import type { Source } from "./source";

/** A turn, or a stretch of one that is too long to hold at once. A time is epoch milliseconds or ISO 8601. */
export interface Stretch {
  conversation: Conversation;
  at?: unknown;
  endedAt?: unknown;
  /** Attachments that the source only names. */
  lostAttachments?: number;
}

export interface SourceTurn {
  /** The same in every later state of the log. */
  key: string;
  line?: number;
  /** By default, the first thing that the user said. */
  prompt?: string;
  promptId?: string;
  /** By default, the format's name. */
  agent?: string;
  label?: string;
  /** It is live, but no longer in its agent's conversation. */
  rewound?: boolean;
  read(): Iterable<Stretch>;
}

/** The outline of a log, which has been checked from end to end. */
export interface SourceLog {
  id: string;
  title?: string;
  directory?: string;
  startedAt?: unknown;
  /** The live turns, oldest first. */
  turns: SourceTurn[];
  /** The keys of the turns that the user went back on. */
  abandoned: string[];
  /** It may have dropped such turns without a trace. */
  forgetsAbandoned?: boolean;
  mayLackOldest?: boolean;
  /** Another copy of it may hold the same turns trimmed or edited, whereas an agent's log only grows. */
  mayBeAltered?: boolean;
  /** For an agent that writes a row again when its calls end: what the two have in common. */
  rowId?(row: unknown): unknown;
  /** Bookkeeping, and rows of a type that we do not know. */
  otherRows: number;
  duplicateRows?: number;
  /** The highest `‹secret:N›` that it holds already. */
  secrets?: number;
  notes?: string[];
}

export interface LogSearch {
  /** The project's root. */
  root: string;
  env: Environment;
  /** The most bytes of a file. */
  limit: number;
  /** Opens a further file that a log continues. It stays open as long as the log's own. */
  open(path: string): Source;
}

/** A conversation that an agent has had in this project. */
export interface FoundLog {
  name: string;
  modifiedAt: number;
  open(): Source;
}

export interface Importer {
  name: string;
  recognises(row: Fields): boolean;
  read(source: Source, surroundings: LogSearch): SourceLog;
  find?(surroundings: Omit<LogSearch, "open">): FoundLog[] | Promise<FoundLog[]>;
}
