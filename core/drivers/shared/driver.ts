import type { Call } from "../../model/calls";
import type { Conversation } from "../../model/conversation";
import type { LiveOutput, UserMessage } from "../../model/messages";
import type { Outcome } from "../../model/transcript";
import type { TurnSummary } from "../../query/turn-summary";
import type { OpenedTurn, TurnOpening } from "../../record/open-turn";
import type { RunningTurns } from "../../record/running-turns";
import type { Journal } from "../../store/journal";
import type { Workspace } from "../../store/workspace";

/** Something that needs the user's consent: to write a file, run a command, or act on another session. */
export interface Permission {
  kind: "write" | "command" | "session" | "conversation";
  summary: string;
  /** The call of this turn that starts once it is given. */
  call?: { id: string; name: string };
}

/** What a turn may do to other sessions. The layer that runs turns provides it. */
export interface SessionControl {
  /** Runs the message as a turn and gives the `answer`, or gives its `position` in the queue of a busy session. */
  send(
    session: string,
    message: UserMessage,
    turn: Pick<DrivenTurn, "signal" | "approve">,
  ): Promise<{ answer?: TurnSummary; position?: number }>;
  wait(session: string, timeoutMs: number, signal: AbortSignal): Promise<{ last?: TurnSummary; queued: number }>;
  cancel(session: string): Promise<{ wasRunning: boolean; last?: TurnSummary; queued: number }>;
}

/** A turn that has begun in the journal. Whoever drives it only converses; the caller records. */
export interface DrivenTurn {
  workspace: Workspace;
  session: string;
  /** As the user wrote it, or undefined for the default. */
  model?: string;
  messages: UserMessage[];
  /** The digests that were waiting for the model. */
  context?: string;
  readOnly: boolean;
  /** Aborted on a cancel. Whatever arrives later is dropped. */
  signal: AbortSignal;
  report(progress: LiveOutput): void;
  /**
   * A driver that `reportsLate` gives `runningMeanwhile`, which is asked once the user has answered: the calls that may
   * have written while the question was open. Whatever else changed in that time is then not the turn's.
   */
  approve(permission: Permission, runningMeanwhile?: () => Call[]): Promise<boolean>;
  /** Takes the queued messages that are to join this turn. Call it once a response's tool results are stored. */
  takeSteered(): UserMessage[];
  /** The messages taken so far are in the conversation for good. Until then, a stop or a crash queues them again. */
  confirmSteered(): void;
  /** Snapshots around a call that may write. `paths` are relative to the worktree's root. */
  beforeCall(call: Call): void;
  afterCall(call: Call): void;
  /** For what needs the session idle. It runs if the turn completes, before the next, and tells the user how it went. */
  defer(work: () => Promise<string>): void;
  otherSessions(): Promise<SessionControl>;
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

/** An agent that is ready for one turn of a session. */
export interface Engagement extends Pick<Driver, "run"> {
  /** Opens the turn through `openTurn`. `threads` are the sessions that the prompt mentions. */
  open(
    runningTurns: RunningTurns,
    journal: Journal,
    start: Pick<TurnOpening, "prompt" | "agent" | "owner" | "isDriven">,
    threads: readonly string[],
  ): OpenedTurn;
  notes: string[];
}

export interface Agent extends Pick<Driver, "canSteer"> {
  check(workspace: Workspace, model: string | undefined, message: UserMessage): void | Promise<void>;
  engage(workspace: Workspace, session: string): Promise<Engagement>;
}
