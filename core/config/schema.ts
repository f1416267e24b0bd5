import type { Settings } from "./settings";

/** The values of `send.policy`: when a prompt reaches an agent that is at work. */
export const POLICIES = ["after-response", "after-tools", "immediate"] as const;
export type Policy = (typeof POLICIES)[number];

/** A project's file may not set these sections. They choose programs, hosts and folders, or widen what an agent may read. */
export const USER_ONLY = ["recall", "send", "acp", "engine", "exclude"] as const;

/** How much of its own reasoning a model is sent back: none, that of the running turn, or that of all its turns. */
export const REASONING_SENT = ["none", "turn", "all"] as const;
export type ReasoningSent = (typeof REASONING_SENT)[number];

export interface Provider {
  type: "anthropic" | "openai-compatible";
  baseUrl?: string;
  /** The environment variable that holds its key. */
  apiKeyEnv?: string;
  reasoning?: ReasoningSent;
}

/** Dollars for a million tokens. Cached tokens without a price of their own cost as much as `input`. */
export interface Price {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

export interface Config {
  /** Whether the hooks of `init --global` record, and the folders in which they do not. */
  record: boolean;
  exclude: string[];
  /** Whether hooks leave their work to a process that stays. */
  resident: boolean;
  snapshot: { enabled: boolean; include: string[]; exclude: string[]; watch: "auto" | "on" | "off" };
  protect: {
    enabled: boolean;
    include: string[];
    exclude: string[];
    fileSize: number;
    files: number;
    totalSize: number;
    days: number;
  };
  limits: { fileSize: number; snapshotSize: number; paths: number; toolText: number; importSize: number };
  undo: { conflicts: "refuse" | "merge" };
  worktree: {
    /** Unset, `.worktreeinclude` decides, and without that file everything is copied. */
    copy?: boolean | string[];
    copyLimit: number;
    setup?: string;
    /** The `setup` of the project's file, which is kept apart because it needs the user's approval. */
    projectSetup?: string;
  };
  handoffTokenCap: number;
  edit: { enabled: boolean };
  /** By the model's name. */
  prices: Record<string, Price>;
  recall: { sessions: "own" | "project" };
  send: { agent?: string; policy?: Policy };
  /** The command line of each ACP agent, by name. */
  acp: Record<string, string[]>;
  engine: {
    model?: string;
    smallModel?: string;
    maxSteps: number;
    contextTokens: number;
    /** Whether a history that is too long is summarised, and with which instructions in place of ours. */
    summaries: boolean;
    summaryPrompt?: string;
    /** In seconds. */
    responseTimeout: number;
    commandTimeout: number;
    providers: Record<string, Provider>;
  };
}

export const DEFAULT_CONFIG: Config = {
  record: true,
  exclude: [],
  resident: true,
  snapshot: { enabled: true, include: [], exclude: [], watch: "auto" },
  protect: { enabled: true, include: [], exclude: [], fileSize: 32 << 20, files: 2000, totalSize: 2 ** 30, days: 14 },
  limits: { fileSize: 32 << 20, snapshotSize: 256 << 20, paths: 1_000_000, toolText: 64 << 10, importSize: 2 ** 30 },
  undo: { conflicts: "refuse" },
  handoffTokenCap: 16_000,
  edit: { enabled: false },
  prices: {},
  recall: { sessions: "own" },
  // Unset keys are named, so that a misspelt one gets a suggestion.
  worktree: { copy: undefined, copyLimit: 2 ** 30, setup: undefined },
  send: { agent: undefined, policy: undefined },
  acp: {},
  engine: {
    model: undefined,
    smallModel: undefined,
    maxSteps: 50,
    contextTokens: 128_000,
    summaries: true,
    summaryPrompt: undefined,
    responseTimeout: 300,
    commandTimeout: 120,
    providers: {},
  },
};

/** Later values win, and lists of patterns add up. */
export function withSettings(config: Config, settings: Settings): Config {
  const { snapshot, protect, limits, undo, worktree, handoffTokenCap, edit, recall, send, acp, engine } = settings;
  const [copied, alsoCopied] = [config.worktree.copy, worktree?.copy];
  return {
    // A project cannot turn on what the user has turned off.
    record: config.record && settings.record !== false,
    exclude: [...config.exclude, ...(settings.exclude ?? [])],
    resident: config.resident && settings.resident !== false,
    snapshot: {
      enabled: snapshot?.enabled ?? config.snapshot.enabled,
      include: [...config.snapshot.include, ...(snapshot?.include ?? [])],
      exclude: [...config.snapshot.exclude, ...(snapshot?.exclude ?? [])],
      watch: snapshot?.watch ?? config.snapshot.watch,
    },
    protect: {
      ...config.protect,
      ...protect,
      include: [...config.protect.include, ...(protect?.include ?? [])],
      exclude: [...config.protect.exclude, ...(protect?.exclude ?? [])],
    },
    limits: { ...config.limits, ...limits },
    undo: { ...config.undo, ...undo },
    worktree: {
      ...config.worktree,
      ...worktree,
      copy: Array.isArray(copied) && Array.isArray(alsoCopied) ? [...copied, ...alsoCopied] : (alsoCopied ?? copied),
    },
    handoffTokenCap: handoffTokenCap ?? config.handoffTokenCap,
    edit: { ...config.edit, ...edit },
    prices: { ...config.prices, ...settings.prices },
    recall: { ...config.recall, ...recall },
    send: { ...config.send, ...send },
    acp: { ...config.acp, ...acp },
    engine: { ...config.engine, ...engine, providers: { ...config.engine.providers, ...engine?.providers } },
  };
}
