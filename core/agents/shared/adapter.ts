/**
 * What an agent's adapter provides. "Native" means the agent's own: its id for a conversation, or the rows of its log,
 * which are stored with each turn so that the conversation can be rebuilt for a resume.
 */

import type { Environment } from "../../../git/base/environment";
import type { Location } from "../../../git/base/location";
import type { Call, CallRun } from "../../model/calls";
import type { Conversation } from "../../model/conversation";
import type { Question } from "../../model/presence";
import type { LogCursor } from "../../model/state";
import type { Item, Outcome, Transcript } from "../../model/transcript";
import type { Workspace } from "../../store/workspace";
import type { Ancestry } from "./ancestry";
import type { Fields } from "./fields";
import type { Headless } from "./headless";
import type { Importer } from "./logs/importer";
import type { Reader } from "./reader/reader";
import type { WaitReader } from "./waits";

export interface ToolCall {
  id: string;
  /** The agent's name for the tool. */
  tool?: string;
  /** The sub-agent that makes the call. */
  actor?: string;
  /** The files that the call writes, absolute or relative to the signal's `cwd`. Absent if it may write anywhere. */
  files?: string[];
  /** It is a shell command, which the agent runs as a process of its own. */
  isCommand?: boolean;
  /** The call starts a sub-agent in a git worktree of its own, which the agent creates. */
  makesWorktree?: boolean;
  /** Only after the call: how long it ran, without any wait for permission. */
  durationMs?: number;
  /** Only after the call: it was denied or blocked, and never ran. */
  wasDenied?: boolean;
  /** Only after the call: it has returned, but its command goes on in the background. */
  goesOn?: boolean;
}

/**
 * When an adapter is asked about a call: while it is `open`, as it has `ended`, or with its end still unreported when
 * its turn has `stopped` by itself, was `interrupted` with a signal, or was `cut_off` without one.
 */
export type CallMoment = "open" | "ended" | "stopped" | "interrupted" | "cut_off";

export interface RunQuery {
  moment: CallMoment;
  log?: string;
  /** Where the turn begins in the log. */
  cursor?: LogCursor;
  /** When the question arose, if that is not now. */
  at?: number;
}

/** A hook's payload in terms that every agent shares. */
export type Signal = {
  /** The agent's own id for its session. */
  nativeId: string;
  cwd: string;
  /** Where the agent was started, if that may differ from `cwd`. */
  startedIn?: string;
  log?: string;
  /** The agent's own id for the prompt. It has to stay the same in a rebuilt conversation. */
  promptId?: string;
  /**
   * For an agent with no log to read. At `stop` this is the whole turn, and at any other signal what has happened since
   * the last stop.
   */
  conversation?: Conversation;
  /** How much the agent may do unasked just now, in its own words. A reopening keeps that. */
  permissionMode?: string;
  /** The agent's process, where that is not the one that runs the hook. */
  pid?: number;
} /** One that `isOnItsWay` can no longer be kept from the model, and so is never one of our commands. */ & (
  | { type: "prompt"; text: string; isOnItsWay?: boolean }
  /** The agent goes on by itself, for instance on word from a background task. */
  | { type: "notice"; text: string }
  /** One that `mayBeHousekeeping` is the agent's own affair, unless a turn is running. */
  | { type: "before_call" | "after_call"; call: ToolCall; mayBeHousekeeping?: boolean }
  /**
   * A call waits for permission, or is about to start after such a wait. Without an id, all open calls do. An agent
   * may send `call_waits` only if it will also signal the call's start or its denial.
   */
  | { type: "call_waits" | "call_starts"; callId?: string }
  /**
   * The agent asks the user something. With an `id`, an `answer` will follow. It `needsWatcher` if a call that may write
   * is yet to start, and nothing will signal that start.
   */
  | { type: "question"; question: Question; id?: string; needsWatcher?: boolean }
  | { type: "answer"; id: string }
  | {
      type: "stop";
      outcome: Outcome;
      reply?: string;
      model?: string;
      error?: Transcript["error"];
      /** The sub-agents that go on working. */
      stillWorking?: string[];
      /** The agent says that no command is running in the background. */
      commandsAreOver?: boolean;
      /** From an agent that does not wait for this hook. A turn that has begun since this time goes on. */
      stoppedAt?: number;
    }
  | { type: "exit" }
  /** The agent has dropped these prompts from its conversation, at our request or the user's. */
  | { type: "rewound"; dropped: string[] }
);

/** Which part of a log `readLog` is to read. */
export interface LogRange {
  /** Where the last reading ended. */
  from: LogCursor | undefined;
  /** Start at the prompt with this id, if the log has it. */
  promptId?: string;
  /** Stop before the prompt with this id. */
  until?: string;
  /** The text of a reply that a hook has reported. If the log lacks it so far, it is worth a short wait. */
  awaited?: string;
  /** The text of the prompt to start at, for an agent whose hooks give no id. */
  prompt?: string;
  /** This is a session's first turn: the rows of any conversation before it belong in `native` too, for a resume. */
  withHistory?: boolean;
}

export interface SetupResult {
  file: string;
  changed: boolean;
}

/** Our hooks, as they were found in an agent's settings. */
export interface Installation {
  file: string;
  /** The path of mendcode that the hooks run. */
  program: string;
  /** False if `install` has something to add or bring up to date, without which turns are not recorded. */
  isComplete: boolean;
  /** What the agent still wants from the user, such as trusting the folder, and how to give it. */
  approval?: string;
}

/** Our MCP server's entry in an agent's settings for one worktree. */
export interface McpSetup {
  file(workspace: Workspace): string;
  has(workspace: Workspace): boolean;
  /** `add` and `remove` return whether the file changed. */
  add(workspace: Workspace, program: string): boolean;
  remove(workspace: Workspace): boolean;
  /** The `nativeId` in a call's `_meta`, for an agent that runs several conversations in one process. */
  conversationIn?(meta: unknown): string | undefined;
}

/** Our hooks in the user's own settings for an agent, from where they run in every folder. */
export interface UserSetup {
  install(env: Environment, program: string): SetupResult;
  remove(env: Environment): SetupResult;
  /** Its `approval` is what the agent wants in order to run them in that place. */
  inspect(place: Place): Installation | undefined;
  files(env: Environment): { file: string; what: string }[];
}

/** Installs and removes our hooks in an agent's settings for a project. No hook loads this code. */
export interface AgentSetup {
  /** `program` is the absolute path of mendcode. */
  install(workspace: Workspace, program: string): SetupResult;
  remove(workspace: Workspace): SetupResult;
  /** Undefined if no hook of ours is installed. */
  inspect(workspace: Workspace): Installation | undefined;
  /** What `install` would write. */
  files(workspace: Workspace): { file: string; what: string }[];
  /** What the user still has to do. */
  nextStep: string;
  mcp?: McpSetup;
  user: UserSetup;
}

/** One of the agent's own turns, as it was recorded. */
export interface StoredTurn {
  promptId?: string;
  at: number;
  prompt: string;
  /** What `readLog` gave as `native`, redacted. A block may have been dropped from a row, leaving it empty. */
  rows: unknown[];
  items: Item[];
  /** False if a compaction in this turn has to be left out, because its summary may cover turns that are gone. */
  keepsCompaction: boolean;
  /** False if its signed or encrypted reasoning has to be left out, because it may belong to another account. */
  keepsReasoning: boolean;
  attachment(name: string): Buffer | undefined;
  /** Whether redaction would change a value, for a launcher that takes something from outside the record. */
  holdsSecret(value: unknown): boolean;
}

/** One of the agent's own conversations. */
export interface NativeSession {
  nativeId: string;
  log?: string;
}

/** Where an agent runs. Both fields decide where it keeps its logs. */
export interface Place {
  directory: string;
  env: Environment;
}

/** For a launcher that copies the agent's set-up, which history lacks, from one of the agent's own logs. */
export interface RebuiltSession {
  /** The log of the agent's latest conversation in the session. It may be gone. */
  latestLog?: string;
  /** The folder in which a running agent works, if that agent is to load the conversation. */
  workingIn?: string;
  readOnly?: boolean;
}

/** Starts an agent on a conversation, for `resume`, `send` and undo. An ordinary hook does not load this code. */
export interface AgentLauncher {
  /** Writes a new conversation with just these turns, whose tools work in `directory`. No existing log is changed. */
  rebuild(turns: readonly StoredTurn[], place: Place, session: RebuiltSession): NativeSession | Promise<NativeSession>;
  /**
   * True if mendcode can choose the id of a new conversation, by calling `rebuild` with no turns. Otherwise the agent
   * chooses it.
   */
  namesNewConversations?: boolean;
  /** Whether the agent can still open this conversation, working in `directory`. */
  canContinue(session: NativeSession, place: Place): boolean | Promise<boolean>;
  /** The interactive command. With no id, or an empty conversation, it starts a new one. */
  argv(start: Partial<NativeSession> & { isEmpty: boolean; directory: string; readOnly: boolean }): string[];
  /** How to run the agent without its screen, for `send`. */
  headless?(): Promise<Headless>;
  /** What to type in the running agent to load a rebuilt conversation. Undefined if it has to be restarted. */
  reloadLine?(session: NativeSession & { isEmpty: boolean }): string | undefined;
  /**
   * Adds a notice to a conversation that was just rebuilt, for the user and not for the model. An agent that has this is
   * one process that leaves the terminal in order on SIGTERM, so `resume` can end it and open it again after an undo.
   */
  noteOnReopening?(nativeId: string, place: Place, notice: string): boolean;
  /** The user's arguments for the agent, changed so that it opens in this `permissionMode`. */
  argsInMode?(args: readonly string[], mode: string): string[];
  /** The running agent loads a rebuilt conversation by itself, given `reload` in an answer. */
  reloadsItself?: boolean;
  /** Has the running agent drop this prompt and all after it, and then send `rewound`. False if that cannot be done. */
  rewind?(signal: Signal, promptId: string, env: Environment): boolean | Promise<boolean>;
  /**
   * The part of a `rewind` that has to wait until the hook has exited. `mendcode hook <agent> --finish-rewind <args>`
   * runs it.
   */
  finishRewind?(args: readonly string[], env: Environment): Promise<void>;
}

/**
 * What a hook has to say to its agent: context for the model, the denial of a tool call, a warning for the user after a
 * call or a stop, or the answer to a prompt that was one of our commands and must not reach the model. `rewindBefore`
 * is set once `rewind` has agreed.
 */
export type Reply =
  | { context: string }
  | { deny: string }
  | { warning: string }
  | { answer: string; rewindBefore?: string; reload?: NativeSession };

/** Where an agent keeps its settings in a project. Paths are relative to the worktree's root. */
export interface ProjectFiles {
  /** The agent's own folder, such as `.claude`. `merge` and `compare` do not count its creation as a turn's work. */
  folder: string;
  /** JSON or TOML files in which `merge` and `compare` overlook a change that only adds or removes our entries. */
  sharedSettings?: RegExp;
  /** The uncaptured paths that the agent makes for itself. They are no part of a turn, unless a call names one. */
  ownState?: readonly string[];
  /** Ignored files in the folder are the agent's state, and get no protected copies. In any other, only `ownState` is. */
  holdsState?: boolean;
  /** What `init` writes in the folder, by its topmost name there. It is protected, so that undo brings recording back. */
  setUp: readonly string[];
  /** Globs of the files that limit what the agent may do. A fan-out copies them, even if git ignores them. */
  rules: readonly string[];
  /** More such files, which the agent reads from the main worktree everywhere. Only a linked worktree's are copied. */
  inheritedRules?: readonly string[];
}

/** All that is needed to record an agent. */
export interface Recorder {
  name: string;
  title: string;
  /**
   * True if the agent's hooks always run before tool calls as well as after. Otherwise an installed hook declares that
   * with `--before-calls`.
   */
  announcesCalls?: boolean;
  /** The agent does not show what a hook says after a call, so a warning has to wait for the turn's end. */
  warnsOnlyAtStop?: boolean;
  /** Undefined for an event that needs no recording. Throws on a payload that makes no sense. */
  parseSignal(payload: unknown, env: Environment): Signal | undefined;
  /** Undefined if there is no log yet. Reads only the rows in range. */
  readLog?(log: string, range: LogRange): Conversation | undefined;
  /** The text of a prompt past the cursor, for an agent that can start a turn without signalling its prompt. */
  findPrompt?(log: string, cursor: LogCursor | undefined, promptId: string): string | undefined;
  /**
   * What the agent's log shows of how a call has run so far. Undefined if it shows nothing for sure. Any run without a
   * phase, even an empty one, means that the call may have started.
   */
  runOf?(call: Call, query: RunQuery): CallRun | undefined;
  /** Whether the log, past the cursor, ends with an interrupt or the end of a turn. */
  hasEnded?(log: string, cursor: LogCursor | undefined): boolean;
  /**
   * The time at which this process of the agent began to wait for the user. Undefined unless it is known to be waiting
   * now.
   */
  idleSince?(log: string, pid: number): number | undefined;
  /** A hook's output that says this to the agent. */
  formatReply(reply: Reply): string;
  /** The most context, in characters, that reaches the model whole. */
  contextLimit: number;
}

/** An agent that also runs the hooks which were installed for Claude Code. */
export interface Guest extends RecordedAgent {
  /** Whether it is this agent that has sent the payload. */
  recognises(payload: Fields, env: Environment): boolean;
}

/**
 * An agent that `init` can set up, and no more than that. Every hook loads every one. What a hook does not need is
 * therefore behind a function that imports it.
 */
export interface RecordedAgent extends Recorder {
  /** The command that starts the agent. */
  program: string;
  projectFiles: ProjectFiles;
  /** The settings that hold our hooks, for an agent that would run both the user's and the project's. */
  hookFiles?: { user(env: Environment): string; project(location: Location): string };
  /** For an agent whose hooks other programs run too: whether it has sent the payload itself. */
  isOwnPayload?(payload: Fields, env: Environment): boolean;
  setup(): Promise<AgentSetup>;
}

/** An agent whose conversations mendcode can also read and write. */
export interface AgentAdapter extends RecordedAgent {
  reader: Reader;
  /**
   * For an agent that can fork a conversation. `history` is the native rows from before a session's first turn. Most
   * have no prompt, and must then cost no reading of the log.
   */
  ancestryOf?(history: readonly unknown[], log: string | undefined): Ancestry | undefined;
  /** Finds out whether the agent waits for the user now. An agent that signals every `answer` needs none. */
  waitReader?(): Promise<WaitReader>;
  /** Reads the agent's whole logs, for `import`. */
  importer(): Promise<Importer>;
  launcher(): Promise<AgentLauncher>;
}
