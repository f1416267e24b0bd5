import type { Environment } from "../../git/environment";
import type { LogCursor } from "../model/state";
import type { Outcome, Transcript } from "../model/transcript";
import type { Conversation } from "../record/conversation";
import type { Workspace } from "../workspace";

export interface ToolCall {
  id: string;
  /** The sub-agent that makes the call. */
  actor?: string;
  /** The files that it writes, absolute or relative to the signal's `cwd`. Absent if it may write anywhere. */
  files?: string[];
  /** It starts a sub-agent in a git worktree that the agent makes for it. */
  makesWorktree?: boolean;
}

/** A hook's payload in terms that every agent shares. */
export type Signal = {
  /** The agent's own id for its session. */
  nativeId: string;
  cwd: string;
  /** Where the agent was started, if that may differ from `cwd`. */
  startedIn?: string;
  log?: string;
  promptId?: string;
} & (
  | { type: "prompt"; text: string }
  /** The agent goes on by itself, for instance on word from a background task. */
  | { type: "notice"; text: string }
  | { type: "before_call" | "after_call"; call: ToolCall }
  | {
      type: "stop";
      outcome: Outcome;
      reply?: string;
      model?: string;
      error?: Transcript["error"];
      /** The sub-agents that go on working. */
      stillWorking?: string[];
    }
  | { type: "exit" }
);

export interface LogRange {
  /** Where the last reading ended. */
  from: LogCursor | undefined;
  /** Start at this prompt, if it is there. */
  promptId?: string;
  /** Stop before this prompt. */
  until?: string;
  /** A reply that should be there, and is worth a short wait if it is not. */
  awaited?: string;
}

export interface SetupResult {
  file: string;
  changed: boolean;
}

/** Writing an agent's settings. Loaded apart from the adapter, which is on the hook's path. */
export interface AgentSetup {
  /** `program` is the absolute path of mendcode. */
  install(workspace: Workspace, program: string): SetupResult;
  remove(workspace: Workspace): SetupResult;
  /** Undefined if no hook of ours is installed. */
  inspect(workspace: Workspace): { file: string; program: string; isComplete: boolean } | undefined;
  /** What the user still has to do. */
  nextStep: string;
}

/** What a hook has to say to its agent. */
export type Reply = { context: string } | { deny: string };

export interface AgentAdapter {
  name: string;
  title: string;
  /** Undefined for an event that needs no recording. Throws on a payload that makes no sense. */
  parseSignal(payload: unknown, env: Environment): Signal | undefined;
  /** Undefined if there is no log yet. Reads only the rows in range. */
  readLog(log: string, range: LogRange): Conversation | undefined;
  /** The text of a prompt past the cursor, for an agent that can start a turn without signalling its prompt. */
  findPrompt?(log: string, cursor: LogCursor | undefined, promptId: string): string | undefined;
  /** Whether the log, past the cursor, ends with an interrupt or the end of a turn. */
  hasEnded(log: string, cursor: LogCursor | undefined): boolean;
  /** When that process of the agent began to wait for the user, if it is known to be waiting now. */
  idleSince?(log: string, pid: number): number | undefined;
  /** A hook's output that gives the model context with a prompt, or denies a tool call. */
  formatReply(reply: Reply): string;
  /** The most context, in characters, that reaches the model whole. */
  contextLimit: number;
  setup(): Promise<AgentSetup>;
}
