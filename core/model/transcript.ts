import * as is from "../../git/base/schema";

export const OUTCOMES = ["completed", "failed", "cancelled", "interrupted"] as const;
export const Outcome = is.oneOf(OUTCOMES);
export type Outcome = is.Infer<typeof Outcome>;

/** Tokens. `input` leaves out what was read from or written to the cache. */
export const Usage = is.object({
  input: is.number(),
  output: is.number(),
  cacheRead: is.number(),
  cacheWrite: is.number(),
});
export type Usage = is.Infer<typeof Usage>;

export const NO_USAGE: Usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    input: a.input + b.input,
    output: a.output + b.output,
    cacheRead: a.cacheRead + b.cacheRead,
    cacheWrite: a.cacheWrite + b.cacheWrite,
  };
}

/** What `whole` has more than `part`, and never less than nothing. */
export function usageBeyond(whole: Usage, part: Usage): Usage {
  return {
    input: Math.max(0, whole.input - part.input),
    output: Math.max(0, whole.output - part.output),
    cacheRead: Math.max(0, whole.cacheRead - part.cacheRead),
    cacheWrite: Math.max(0, whole.cacheWrite - part.cacheWrite),
  };
}

/** All that the model read, from the cache or not. */
export function tokensIn({ input, cacheRead, cacheWrite }: Usage): number {
  return input + cacheRead + cacheWrite;
}

export function totalTokens(usage: Usage): number {
  return tokensIn(usage) + usage.output;
}

/** What one item tells of a sub-agent. Its call names it, and its result or a later notice says how it ended. */
export const SubAgent = is.object({
  /** The same in each item about it, such as the `itemId` of the call that started it. */
  call: is.string(),
  /** The agent's own id for it, where that is not `call`. */
  nativeId: is.optional(is.string()),
  /** True or absent. The call gives more work to a sub-agent that an earlier call started. */
  resumes: is.optional(is.boolean()),
  agent: is.optional(is.string()),
  model: is.optional(is.string()),
  state: is.optional(is.string()),
  result: is.optional(is.string()),
});
export type SubAgent = is.Infer<typeof SubAgent>;

export const ItemAttachment = is.object({
  /** The file's own name. An image that was pasted into an agent has none, and is named by its hash. */
  name: is.string(),
  mime: is.string(),
  bytes: is.number(),
  /** Its name in the commit's `attachments/`, where that is not `name`. */
  storedAs: is.optional(is.string()),
});
export type ItemAttachment = is.Infer<typeof ItemAttachment>;

/** The name by which an attachment's content is found. */
export function storageKey({ name, storedAs }: ItemAttachment): string {
  return storedAs ?? name;
}

export const Item = is.looseObject({
  itemId: is.string(),
  /** `user_message`, `agent_message`, `reasoning`, `tool` or `notice`. Any other kind is shown as text. */
  kind: is.string(),
  /** For a tool, its result. */
  text: is.string(),
  status: is.string(),
  tool: is.optional(is.object({ name: is.string(), input: is.optional(is.unknown()) })),
  source: is.optional(is.string()),
  subAgent: is.optional(SubAgent),
  attachments: is.optional(is.array(ItemAttachment)),
  truncated: is.optional(is.boolean()),
  /** Known from a hook but not yet from the agent's log. The log's own item replaces it. */
  provisional: is.optional(is.boolean()),
  /** Only in a supplement: removes the earlier item with this id, which was a placeholder for items that came later. */
  withdrawn: is.optional(is.boolean()),
});
export type Item = is.Infer<typeof Item>;

/** A sub-agent's own conversation, or the part of it that one span or turn holds. */
export const SubAgentLog = is.object({
  /** The agent's own id for it. */
  id: is.string(),
  /** The `call` of the item that started it. */
  call: is.string(),
  /** The `id` of the sub-agent that started it, if the main agent did not. */
  parent: is.optional(is.string()),
  agent: is.optional(is.string()),
  model: is.optional(is.string()),
  /** Without that of the sub-agents that it started. */
  usage: Usage,
  items: is.array(Item),
});
export type SubAgentLog = is.Infer<typeof SubAgentLog>;

/** What the agent said last, which as a rule sums up the turn. */
export function lastReplyIn(items: readonly Item[]): string {
  return items.findLast(({ kind, text }) => kind === "agent_message" && text.trim() !== "")?.text.trim() ?? "";
}

/**
 * A call counts as a command if its input has one. That leaves out reads and searches, whatever an agent calls them.
 * Beside a `path`, it is an editor tool's verb, such as `view`.
 */
export function commandOf({ kind, source, text, tool }: Item): string | undefined {
  if (kind === "user_message" && source === "shell") return text;
  return commandIn(tool?.input);
}

/** The same for a call's input. Cline's shell takes a list of `commands`, each a line or a program with its `args`. */
export function commandIn(input: unknown): string | undefined {
  if (!is.isFields(input) || "path" in input) return undefined;
  const { command, args, commands } = input;
  if (commands !== undefined) {
    const lines = [commands].flat().map((entry) => (typeof entry === "string" ? entry : commandIn(entry)));
    return lines.filter(Boolean).join(" && ") || undefined;
  }
  const isCommand = Array.isArray(command) || typeof command === "string";
  return isCommand ? [command, Array.isArray(args) ? args : []].flat().join(" ") : undefined;
}

export function promptItemId(turnId: string): string {
  return `${turnId}:prompt`;
}

/** The item that we make for a prompt that is not among the agent's own items. */
export function promptItem(turnId: string, prompt: string): Item {
  return { itemId: promptItemId(turnId), kind: "user_message", text: prompt, status: "completed" };
}

/** The conversation of one span, as its commit stores it. A supplement's transcript holds only what arrived late. */
export const Transcript = is.looseObject({
  format: is.number(),
  turnId: is.string(),
  prompt: is.string(),
  outcome: Outcome,
  error: is.optional(is.object({ code: is.string(), message: is.string() })),
  model: is.optional(is.string()),
  /** With that of `subAgents`. */
  usage: Usage,
  items: is.array(Item),
  subAgents: is.optional(is.array(SubAgentLog)),
  /** Changed paths that are not surely the turn's own. */
  paths: is.array(is.object({ path: is.string(), owner: is.oneOf(["foreign", "unknown", "git"]) })),
});
export type Transcript = is.Infer<typeof Transcript>;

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
