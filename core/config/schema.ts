import * as z from "zod/mini";

const UNITS: Record<string, number> = { b: 1, kb: 1e3, mb: 1e6, gb: 1e9, kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30 };

/** Three decimals are refused, since `1.500` is fifteen hundred in many countries. */
function toBytes(size: number | string): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d{1,2})?) *([a-z]*)$/i.exec(String(size)) ?? [];
  return Math.floor(Number(amount) * (UNITS[unit.toLowerCase() || "b"] ?? Number.NaN));
}

export const POLICIES = ["after-response", "after-tools", "immediate"] as const;
export type Policy = (typeof POLICIES)[number];

/** These choose programs and hosts, or widen what an agent may read, so a repository's own file may not set them. */
export const USER_ONLY = ["recall", "send", "acp", "engine"] as const;

/** One config file. Built on demand, since most runs find no file or a cached result. */
export function settingsSchema() {
  const size = (max: number, maxName: string) => {
    const error = `must be a size such as 32 MiB, from 1 byte to ${maxName}`;
    const inRange = z.refine<number | string>((value) => toBytes(value) >= 1 && toBytes(value) <= max, error);
    return z.optional(z.pipe(z.union([z.number(), z.string()], error).check(inRange), z.transform(toBytes)));
  };
  const section = <Shape extends z.core.$ZodShape>(shape: Shape, error = "must be a section of keys") =>
    z.nullish(z.strictObject(shape, error));
  const patterns = z.nullish(
    z.array(z.string("must be a pattern, in quotes if need be"), "must be a list of patterns"),
  );
  const snapshot = section(
    { enabled: z.optional(z.boolean("must be true or false")), include: patterns, exclude: patterns },
    "must be true, false or a section of keys",
  );
  const cap = "must be 0, or a whole number from 250 to 250000";
  const count = "must be a whole number above 0";
  const whole = z.optional(z.int(count).check(z.positive(count)));
  const name = z.optional(z.string("must be a name").check(z.minLength(1, "must be a name")));
  const named = <Entry extends z.ZodMiniType>(entry: Entry) =>
    z.nullish(z.record(z.string().check(z.regex(/^[a-z][a-z0-9-]*$/)), entry, "must be a section of lower-case names"));
  const words = "must be a list: the program, then its arguments";
  const provider = z.strictObject(
    {
      type: z.enum(["anthropic", "openai-compatible"], "must be anthropic or openai-compatible"),
      baseUrl: z.optional(z.url({ protocol: /^https?$/, error: "must be an http or https address" })),
      apiKeyEnv: name,
    },
    "must be a section of keys",
  );
  return z.strictObject(
    {
      snapshot: z.pipe(
        z.transform((value) => (typeof value === "boolean" ? { enabled: value } : value)),
        snapshot,
      ),
      limits: section({
        fileSize: size(2 ** 30, "1 GiB"),
        snapshotSize: size(2 ** 40, "1024 GiB"),
        paths: whole,
        toolText: size(2 ** 26, "64 MiB"),
        importSize: size(2 ** 40, "1024 GiB"),
      }),
      handoffTokenCap: z.optional(
        z.int(cap).check(z.refine((tokens) => tokens === 0 || (tokens >= 250 && tokens <= 250_000), cap)),
      ),
      undo: section({ conflicts: z.optional(z.enum(["refuse", "merge"], "must be refuse or merge")) }),
      edit: section({ enabled: z.optional(z.boolean("must be true or false")) }),
      recall: section({ sessions: z.optional(z.enum(["own", "project"], "must be own or project")) }),
      send: section({
        agent: name,
        policy: z.optional(z.enum(POLICIES, `must be one of ${POLICIES.join(", ")}`)),
      }),
      acp: named(z.array(z.string(words), words).check(z.minLength(1, words))),
      engine: section({
        model: name,
        smallModel: name,
        maxSteps: whole,
        contextTokens: whole,
        responseTimeout: whole,
        commandTimeout: whole,
        providers: named(provider),
      }),
    },
    "must be a section of keys",
  );
}

export type Settings = z.infer<ReturnType<typeof settingsSchema>>;

export interface Provider {
  type: "anthropic" | "openai-compatible";
  baseUrl?: string;
  /** The environment variable that holds its key. */
  apiKeyEnv?: string;
}

export interface Config {
  snapshot: { enabled: boolean; include: string[]; exclude: string[] };
  limits: { fileSize: number; snapshotSize: number; paths: number; toolText: number; importSize: number };
  undo: { conflicts: "refuse" | "merge" };
  handoffTokenCap: number;
  edit: { enabled: boolean };
  recall: { sessions: "own" | "project" };
  send: { agent?: string; policy?: Policy };
  /** The command line of each ACP agent, by name. */
  acp: Record<string, string[]>;
  engine: {
    model?: string;
    smallModel?: string;
    maxSteps: number;
    contextTokens: number;
    /** In seconds. */
    responseTimeout: number;
    commandTimeout: number;
    providers: Record<string, Provider>;
  };
}

export const DEFAULT_CONFIG: Config = {
  snapshot: { enabled: true, include: [], exclude: [] },
  limits: { fileSize: 32 << 20, snapshotSize: 256 << 20, paths: 1_000_000, toolText: 64 << 10, importSize: 2 ** 30 },
  undo: { conflicts: "refuse" },
  handoffTokenCap: 16_000,
  edit: { enabled: false },
  recall: { sessions: "own" },
  // Unset keys are named, so that a misspelt one gets a suggestion.
  send: { agent: undefined, policy: undefined },
  acp: {},
  engine: {
    model: undefined,
    smallModel: undefined,
    maxSteps: 50,
    contextTokens: 128_000,
    responseTimeout: 300,
    commandTimeout: 120,
    providers: {},
  },
};

/** Later values win, and lists of patterns add up. */
export function withSettings(config: Config, settings: Settings): Config {
  const { snapshot, limits, undo, handoffTokenCap, edit, recall, send, acp, engine } = settings;
  return {
    snapshot: {
      enabled: snapshot?.enabled ?? config.snapshot.enabled,
      include: [...config.snapshot.include, ...(snapshot?.include ?? [])],
      exclude: [...config.snapshot.exclude, ...(snapshot?.exclude ?? [])],
    },
    limits: { ...config.limits, ...limits },
    undo: { ...config.undo, ...undo },
    handoffTokenCap: handoffTokenCap ?? config.handoffTokenCap,
    edit: { ...config.edit, ...edit },
    recall: { ...config.recall, ...recall },
    send: { ...config.send, ...send },
    acp: { ...config.acp, ...acp },
    engine: { ...config.engine, ...engine, providers: { ...config.engine.providers, ...engine?.providers } },
  };
}
