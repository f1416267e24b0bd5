import type { Call } from "../model/state";
import type { Outcome } from "../model/transcript";
import type { Conversation } from "../record/conversation";
import type { Workspace } from "../workspace";

/** One prompt. Several that waited together may start one turn. */
export interface Message {
  text: string;
  attachments: { name: string; mime: string; content: Buffer }[];
}

/** What a turn shows while it runs. `text` and `reasoning` arrive in pieces. */
export type Progress =
  | { type: "text" | "reasoning" | "notice"; text: string }
  | { type: "call"; id: string; name: string; input: unknown }
  | { type: "result"; id: string; isError: boolean; text: string };

/** Something that needs the user's consent: to write a file, run a command, or act on another session. */
export interface Permission {
  kind: "write" | "command" | "session";
  summary: string;
}

/** A turn that has begun in the journal. Whoever drives it only converses; the caller records. */
export interface DrivenTurn {
  workspace: Workspace;
  session: string;
  /** As the user wrote it, or undefined for the default. */
  model?: string;
  messages: Message[];
  /** The digests that were waiting for the model. */
  context?: string;
  readOnly: boolean;
  /** Aborted on a cancel. Whatever arrives later is dropped. */
  signal: AbortSignal;
  report(progress: Progress): void;
  approve(permission: Permission): Promise<boolean>;
  /** Takes the queued messages that are to join this turn. Call it once a response's tool results are stored. */
  takeSteered(): Message[];
  /** The messages taken so far are in the conversation for good. Until then, a stop or a crash queues them again. */
  confirmSteered(): void;
  /** Snapshots around a call that may write. `paths` are relative to the worktree's root. */
  beforeCall(call: Call): void;
  afterCall(call: Call): void;
  /** For what needs the session idle. It runs if the turn completes, before the next, and tells the user how it went. */
  defer(work: () => Promise<string>): void;
  /** Stores the conversation so far, so that a crash loses none of it. */
  checkpoint(conversation: Conversation): void;
}

/** Runs turns for an agent that has no hooks of its own. */
export interface Driver {
  /** It calls `takeSteered`. */
  canSteer: boolean;
  /** Its agent does not wait for a snapshot before a call, so it never calls `beforeCall`. */
  reportsLate?: boolean;
  /** Throws a `UserError` if no turn could start. Changes nothing and contacts no host. */
  check(workspace: Workspace, model: string | undefined): void | Promise<void>;
  /** The whole turn, its `user_message` items included. A model's failure or a cancel is an outcome, not a throw. */
  run(turn: DrivenTurn): Promise<Conversation & { outcome: Outcome }>;
}
