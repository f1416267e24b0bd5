/** What a format has to provide for `import`: first an outline of a whole log, then each turn on request. */

import type { Environment } from "../../../../git/base/environment";
import type { Conversation } from "../../../model/conversation";
import type { Fields } from "../fields";
import type { Source } from "./source";

/**
 * A whole turn, or one part of a turn that is too long to hold in memory at once. Times are epoch milliseconds or ISO
 * 8601, and `timeOf` checks them.
 */
export interface Stretch {
  conversation: Conversation;
  at?: unknown;
  endedAt?: unknown;
  /** How many attachments the log refers to without holding their content. */
  lostAttachments?: number;
}

export interface SourceTurn {
  /** Identifies the turn, also once the log has grown, so that a second import adds only the new turns. */
  key: string;
  line?: number;
  /** By default, the first thing that the user said. */
  prompt?: string;
  promptId?: string;
  /** By default, the format's name. */
  agent?: string;
  label?: string;
  /** The turn's file changes stand, but the agent has dropped it from its conversation. */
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
  /** The keys of the turns that the user rewound in the agent. */
  abandoned: string[];
  /** The log may have dropped rewound turns without a trace, so `abandoned` can be incomplete. */
  forgetsAbandoned?: boolean;
  /** The log may lack the conversation's first turns. */
  mayLackOldest?: boolean;
  /**
   * Another copy of this log may hold the same turns trimmed or edited, as two exports can. An agent's own log only
   * grows.
   */
  mayBeAltered?: boolean;
  /** For an agent that writes a row again when its calls end: the id that the two copies share. */
  rowId?(row: unknown): unknown;
  /** The id of a row, and of its item, if the importer made it for a message that has no row in the log. */
  madeId?(row: unknown): string | undefined;
  /** The log is a sub-agent's. `parent` is the id of the conversation that started it. */
  subAgent?: { parent?: string };
  /** For an agent of whose rows an earlier release stored fewer: what finds a stored row among today's. */
  rowKey?(row: unknown): unknown;
  /** How many rows were skipped, as bookkeeping or as of a type that we do not know. */
  otherRows: number;
  duplicateRows?: number;
  /** The highest N of the `‹secret:N›` markers that the log holds already. */
  secrets?: number;
  notes?: string[];
}

export interface LogSearch {
  /** The project's root. */
  root: string;
  env: Environment;
  /** The largest file that may be read, in bytes. */
  limit: number;
  /** Opens the earlier file that a log continues. That file is closed together with the log's own. */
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
  read(source: Source, search: LogSearch): SourceLog;
  find?(search: Omit<LogSearch, "open">): FoundLog[] | Promise<FoundLog[]>;
}
