import * as z from "zod/mini";

export const OUTCOMES = ["completed", "failed", "cancelled", "interrupted"] as const;
export const Outcome = z.enum(OUTCOMES);
export type Outcome = z.infer<typeof Outcome>;

/** Tokens. `input` leaves out what was read from or written to the cache. */
export const Usage = z.object({ input: z.number(), output: z.number(), cacheRead: z.number(), cacheWrite: z.number() });
export type Usage = z.infer<typeof Usage>;

export const NO_USAGE: Usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    input: a.input + b.input,
    output: a.output + b.output,
    cacheRead: a.cacheRead + b.cacheRead,
    cacheWrite: a.cacheWrite + b.cacheWrite,
  };
}

/** What one item tells of a sub-agent. Its call names it, and its result or a later notice says how it ended. */
export const SubAgent = z.object({
  /** The same in each item about it, such as the `itemId` of the call that started it. */
  call: z.string(),
  agent: z.optional(z.string()),
  model: z.optional(z.string()),
  state: z.optional(z.string()),
  result: z.optional(z.string()),
});
export type SubAgent = z.infer<typeof SubAgent>;

export const Item = z.looseObject({
  itemId: z.string(),
  /** `user_message`, `agent_message`, `reasoning`, `tool` or `notice`. Any other kind is shown as text. */
  kind: z.string(),
  /** For a tool, its result. */
  text: z.string(),
  status: z.string(),
  tool: z.optional(z.object({ name: z.string(), input: z.optional(z.unknown()) })),
  source: z.optional(z.string()),
  subAgent: z.optional(SubAgent),
  attachments: z.optional(z.array(z.object({ name: z.string(), mime: z.string(), bytes: z.number() }))),
  truncated: z.optional(z.boolean()),
  /** Known from a hook but not yet from the agent's log. The log's own item replaces it. */
  provisional: z.optional(z.boolean()),
  /** Only in a supplement: the earlier item of this id stood in for what has come since, and goes. */
  withdrawn: z.optional(z.boolean()),
});
export type Item = z.infer<typeof Item>;

/** `turn.json`. A supplement's holds only what arrived late. */
export const Transcript = z.looseObject({
  format: z.number(),
  turnId: z.string(),
  prompt: z.string(),
  outcome: Outcome,
  error: z.optional(z.object({ code: z.string(), message: z.string() })),
  model: z.optional(z.string()),
  usage: Usage,
  items: z.array(Item),
  /** Changed paths that are not surely the turn's own. */
  paths: z.array(z.object({ path: z.string(), owner: z.enum(["foreign", "unknown"]) })),
});
export type Transcript = z.infer<typeof Transcript>;

/** Lays late items over earlier ones: a result joins its call, and a reply replaces its provisional copy. */
export function overlayItems(items: readonly Item[], late: readonly Item[]): Item[] {
  const confirmed = (item: Item) =>
    late.some(({ kind, text }) => kind === item.kind && text.trim() === item.text.trim());
  const joined = new Map(
    items.filter((item) => !(item.provisional && confirmed(item))).map((item) => [item.itemId, item]),
  );
  for (const item of late) joined.set(item.itemId, { ...joined.get(item.itemId), ...item });
  return [...joined.values()].filter(({ withdrawn }) => !withdrawn);
}

export const PREVIEW_LENGTH = 120;

/** The start of a text on one line, without control characters, never cut inside a character. */
export function preview(text: string, length = PREVIEW_LENGTH): string {
  const line = text
    .trimStart()
    .slice(0, length * 40)
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
  if (line.length <= length) return line.toWellFormed();
  return Array.from(line.slice(0, length * 2))
    .slice(0, length)
    .join("")
    .toWellFormed();
}
