import * as z from "zod/mini";

const UNITS: Record<string, number> = { b: 1, kb: 1e3, mb: 1e6, gb: 1e9, kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30 };

/** Three decimals are refused, since `1.500` is fifteen hundred in many countries. */
function toBytes(size: number | string): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d{1,2})?) *([a-z]*)$/i.exec(String(size)) ?? [];
  return Math.floor(Number(amount) * (UNITS[unit.toLowerCase() || "b"] ?? Number.NaN));
}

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
  return z.strictObject(
    {
      snapshot: z.pipe(
        z.transform((value) => (typeof value === "boolean" ? { enabled: value } : value)),
        snapshot,
      ),
      limits: section({
        fileSize: size(2 ** 30, "1 GiB"),
        snapshotSize: size(2 ** 40, "1024 GiB"),
        paths: z.optional(z.int(count).check(z.positive(count))),
        toolText: size(2 ** 26, "64 MiB"),
      }),
      handoffTokenCap: z.optional(
        z.int(cap).check(z.refine((tokens) => tokens === 0 || (tokens >= 250 && tokens <= 250_000), cap)),
      ),
      undo: section({ conflicts: z.optional(z.enum(["refuse", "merge"], "must be refuse or merge")) }),
    },
    "must be a section of keys",
  );
}

export type Settings = z.infer<ReturnType<typeof settingsSchema>>;

export interface Config {
  snapshot: { enabled: boolean; include: string[]; exclude: string[] };
  limits: { fileSize: number; snapshotSize: number; paths: number; toolText: number };
  undo: { conflicts: "refuse" | "merge" };
  handoffTokenCap: number;
}

export const DEFAULT_CONFIG: Config = {
  snapshot: { enabled: true, include: [], exclude: [] },
  limits: { fileSize: 32 << 20, snapshotSize: 256 << 20, paths: 1_000_000, toolText: 64 << 10 },
  undo: { conflicts: "refuse" },
  handoffTokenCap: 16_000,
};

/** Later values win, and lists of patterns add up. */
export function withSettings(config: Config, { snapshot, limits, undo, handoffTokenCap }: Settings): Config {
  return {
    snapshot: {
      enabled: snapshot?.enabled ?? config.snapshot.enabled,
      include: [...config.snapshot.include, ...(snapshot?.include ?? [])],
      exclude: [...config.snapshot.exclude, ...(snapshot?.exclude ?? [])],
    },
    limits: { ...config.limits, ...limits },
    undo: { ...config.undo, ...undo },
    handoffTokenCap: handoffTokenCap ?? config.handoffTokenCap,
  };
}
