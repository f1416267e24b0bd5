/**
 * `mendcode-session@1`: a session as one JSON document. Another tool reads and writes it too, so what we add is
 * optional, and fields that we do not know are tolerated.
 */
import * as z from "zod/mini";
import type { Parser } from "../../git/base/schema";
import { OUTCOMES, SubAgent, Usage } from "./transcript";

export const SESSION_FORMAT = "mendcode-session@1";

/** Our additions are dropped where they do not fit, since another writer may use their names for something else. */
const ours = <T>(schema: Parser<T>) => z.optional(z.transform((value: unknown) => schema.safeParse(value).data));

/** Epoch milliseconds. `--no-timestamps` leaves every time out. */
const Time = z.optional(z.number());

export const DocumentItem = z.object({
  itemId: z.string(),
  /** `user_message`, `agent_message`, `reasoning`, `tool` or `notice`. Any other kind is text. */
  kind: z.string(),
  /** For a tool, its result. */
  text: z.string(),
  status: z.string(),
  /** We write `{ name, input }`. A bare string is the tool's name. */
  tool: z.optional(z.union([z.object({ name: z.string(), input: z.optional(z.unknown()) }), z.string()])),
  source: z.optional(z.string()),
  /** Only named: their bytes stay behind. */
  attachments: z.optional(z.array(z.object({ name: z.string(), mime: z.string(), bytes: z.number() }))),
  truncated: z.optional(z.boolean()),
  subAgent: ours(SubAgent),
});
export type DocumentItem = z.infer<typeof DocumentItem>;

/** What a sub-agent said and did during a turn. The turn's `usage` includes its own. */
export const DocumentSubAgent = z.object({
  id: z.string(),
  /** The `subAgent.call` of the item that started it. */
  call: z.string(),
  /** The `id` of the sub-agent that started it, if the main agent did not. */
  parent: z.optional(z.string()),
  agent: z.optional(z.string()),
  model: z.optional(z.string()),
  usage: ours(Usage),
  items: z.array(DocumentItem),
});
export type DocumentSubAgent = z.infer<typeof DocumentSubAgent>;

/** What a turn did to one file. */
export const DocumentChange = z.object({
  path: z.string(),
  status: z.enum(["added", "deleted", "modified"]),
  additions: z.number(),
  deletions: z.number(),
  binary: z.boolean(),
  /** A renamed file is listed under both paths. The new one has the counts and the diff, against the old content. */
  renamedFrom: z.optional(z.string()),
  renamedTo: z.optional(z.string()),
  /** The hunks of a unified diff, redacted. */
  diff: z.optional(z.string()),
  /** Why the diff is left out: the file holds `credentials`, is `ignored` by git, or is `filtered`. */
  withheld: z.optional(z.string()),
  /** `foreign` if another session made the change, `unknown` if that cannot be told. */
  owner: z.optional(z.string()),
  truncated: z.optional(z.boolean()),
});
export type DocumentChange = z.infer<typeof DocumentChange>;

export const DocumentTurn = z.object({
  turnId: z.string(),
  at: Time,
  outcome: z.enum(OUTCOMES),
  error: z.optional(z.object({ code: z.string(), message: z.string() })),
  items: z.array(DocumentItem),
  number: ours(z.number()),
  /** `revert` or `merge`. Absent for a prompt. */
  kind: ours(z.string()),
  label: ours(z.string()),
  /** Its changes from this tool call on, counted from 1, were undone. */
  part: ours(z.number()),
  /** The user dropped it from the conversation inside the agent. */
  rewound: ours(z.boolean()),
  endedAt: ours(z.number()),
  agent: ours(z.string()),
  model: ours(z.string()),
  usage: ours(Usage),
  subAgents: ours(z.array(DocumentSubAgent)),
  commit: ours(z.string()),
  branch: ours(z.string()),
  changes: ours(z.array(DocumentChange)),
  truncated: ours(z.boolean()),
});
export type DocumentTurn = z.infer<typeof DocumentTurn>;

export const SessionDocument = z.object({
  format: z.literal(SESSION_FORMAT),
  sessionId: z.string(),
  title: z.string(),
  /** `--no-metadata` leaves it out. */
  directory: z.optional(z.string()),
  exportedAt: Time,
  /** Something was cut or left out, here or when it was recorded. */
  truncated: z.boolean(),
  turns: z.array(DocumentTurn),
  createdAt: ours(z.number()),
  tags: ours(z.array(z.string())),
  /** All content is replaced with markers. */
  sanitized: ours(z.boolean()),
});
export type SessionDocument = z.infer<typeof SessionDocument>;
