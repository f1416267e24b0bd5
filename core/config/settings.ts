import * as z from "zod/mini";
import { POLICIES, REASONING_SENT } from "./schema";

const UNITS: Record<string, number> = { b: 1, kb: 1e3, mb: 1e6, gb: 1e9, kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30 };

/** Three decimals are refused, since `1.500` is fifteen hundred in many countries. */
function toBytes(size: number | string): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d{1,2})?) *([a-z]*)$/i.exec(String(size)) ?? [];
  return Math.floor(Number(amount) * (UNITS[unit.toLowerCase() || "b"] ?? Number.NaN));
}

/** The schema of one config file. Its return type is left to inference, since `Settings` is derived from it. */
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
  /** A section that `true` or `false` alone may stand for. */
  const feature = <Shape extends z.core.$ZodShape>(shape: Shape) =>
    z.pipe(
      z.transform((value) => (typeof value === "boolean" ? { enabled: value } : value)),
      section(
        { enabled: z.optional(z.boolean("must be true or false")), include: patterns, exclude: patterns, ...shape },
        "must be true, false or a section of keys",
      ),
    );
  const cap = "must be 0, or a whole number from 250 to 250000";
  const count = "must be a whole number above 0";
  const whole = z.optional(z.int(count).check(z.positive(count)));
  const name = z.optional(z.string("must be a name").check(z.minLength(1, "must be a name")));
  const named = <Entry extends z.ZodMiniType>(entry: Entry) =>
    z.nullish(z.record(z.string().check(z.regex(/^[a-z][a-z0-9-]*$/)), entry, "must be a section of lower-case names"));
  const folder = "must be a folder that starts with / or ~/";
  const words = "must be a list: the program, then its arguments";
  const provider = z.strictObject(
    {
      type: z.enum(["anthropic", "openai-compatible"], "must be anthropic or openai-compatible"),
      baseUrl: z.optional(z.url({ protocol: /^https?$/, error: "must be an http or https address" })),
      apiKeyEnv: name,
      reasoning: z.optional(z.enum(REASONING_SENT, `must be one of ${REASONING_SENT.join(", ")}`)),
    },
    "must be a section of keys",
  );
  const instructions = "must be the instructions, as text. `summaries: false` turns summaries off";
  const amount = "must be the dollars for a million tokens, as a number such as 2.5";
  const dollars = z.pipe(
    // A number with three decimals arrives as text, since a size must not have them. Prices such as 0.125 do.
    z.transform((value) => (typeof value === "string" && /^\d+\.\d{3}$/.test(value) ? Number(value) : value)),
    z.number(amount).check(z.nonnegative(amount)),
  );
  const price = z.strictObject(
    { input: dollars, output: dollars, cacheRead: z.optional(dollars), cacheWrite: z.optional(dollars) },
    "must be a section with the keys input and output",
  );
  return z.strictObject(
    {
      record: z.optional(z.boolean("must be true or false")),
      exclude: z.nullish(
        z.array(z.string(folder).check(z.regex(/^(?:\/|~\/|~$)/, folder)), "must be a list of folders"),
      ),
      resident: z.optional(z.boolean("must be true or false")),
      snapshot: feature({
        watch: z.optional(
          z.pipe(
            z.transform((value) => (typeof value === "boolean" ? (value ? "on" : "off") : value)),
            z.enum(["auto", "on", "off"], "must be auto, on or off"),
          ),
        ),
      }),
      protect: feature({
        fileSize: size(2 ** 30, "1 GiB"),
        files: whole,
        totalSize: size(2 ** 40, "1024 GiB"),
        days: whole,
      }),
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
      worktree: section({
        copy: z.nullish(z.union([z.boolean(), z.array(z.string())], "must be true, false or a list of patterns")),
        copyLimit: size(2 ** 40, "1024 GiB"),
        setup: z.optional(z.string("must be a shell command, in quotes if need be")),
      }),
      edit: section({ enabled: z.optional(z.boolean("must be true or false")) }),
      prices: z.nullish(z.record(z.string(), price, "must be a section of models' names")),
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
        summaries: z.optional(z.boolean("must be true or false")),
        summaryPrompt: z.optional(z.string(instructions).check(z.regex(/\S/, instructions))),
        responseTimeout: whole,
        commandTimeout: whole,
        providers: named(provider),
      }),
    },
    "must be a section of keys",
  );
}

export type Settings = z.infer<ReturnType<typeof settingsSchema>>;
