/**
 * The shape of a row of Claude Code's log. It is checked by hand, because a schema would copy every row, which slows an
 * import down.
 */

import { isFields } from "../../../git/base/schema";
import type { Fields } from "../shared/fields";

type Maybe<Names extends readonly string[], T> = { [Name in Names[number]]?: T | null };

const BLOCK_TEXTS = ["text", "thinking", "id", "name", "tool_use_id"] as const;
const MESSAGE_TEXTS = ["id", "model"] as const;
const COUNTS = ["input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"] as const;
/** Only a prompt has `turnPromptId`. A fork overwrites `promptId` in the rows that it copies, but not that. */
const ROW_TEXTS = [
  "parentUuid",
  "logicalParentUuid",
  "sessionId",
  "timestamp",
  "promptId",
  "turnPromptId",
  "subtype",
] as const;
const ROW_FLAGS = ["isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage", "preventContinuation"] as const;
const KEPT = new Set<string>([
  ...["type", "uuid", ...ROW_TEXTS, ...ROW_FLAGS],
  "content",
  "toolUseResult",
  "compactMetadata",
  "attachment",
  "message",
]);

export type Block = Fields & Maybe<typeof BLOCK_TEXTS, string> & { type: string; is_error?: boolean | null };

type Message = Fields &
  Maybe<typeof MESSAGE_TEXTS, string> & {
    content: string | Block[];
    usage?: (Fields & Maybe<typeof COUNTS, number>) | null;
  };

export interface Row extends Maybe<typeof ROW_TEXTS, string>, Maybe<typeof ROW_FLAGS, boolean> {
  type: string;
  uuid: string;
  content?: unknown;
  toolUseResult?: unknown;
  compactMetadata?: Fields | null;
  attachment?: Fields;
  message?: Message;
}

/** The first of the named fields that holds a value of another type. Null counts as absent. */
function mistypedField(
  fields: Fields,
  names: readonly string[],
  type: "string" | "number" | "boolean",
): string | undefined {
  for (const name of names) {
    const value = fields[name];
    if (value !== undefined && value !== null && typeof value !== type) return name;
  }
  return undefined;
}

function isBlock(value: unknown): boolean {
  if (!isFields(value) || typeof value.type !== "string") return false;
  return !mistypedField(value, BLOCK_TEXTS, "string") && typeof (value.is_error ?? false) === "boolean";
}

export function isBlockList(content: unknown): content is Block[] {
  return Array.isArray(content) && content.every(isBlock);
}

function flawOfMessage(message: unknown): string | undefined {
  if (!isFields(message)) return "message";
  const usage = message.usage ?? {};
  if (typeof message.content !== "string" && !isBlockList(message.content)) return "message.content";
  if (!isFields(usage) || mistypedField(usage, COUNTS, "number")) return "message.usage";
  const name = mistypedField(message, MESSAGE_TEXTS, "string");
  return name && `message.${name}`;
}

/** The name of the first field that is missing or invalid. Undefined for a valid row. */
export function flawOf(row: Fields): string | undefined {
  if (typeof row.uuid !== "string") return "uuid";
  if (typeof row.type !== "string") return "type";
  if (!isFields(row.compactMetadata ?? {})) return "compactMetadata";
  if (row.attachment !== undefined && !isFields(row.attachment)) return "attachment";
  const flaw = mistypedField(row, ROW_TEXTS, "string") ?? mistypedField(row, ROW_FLAGS, "boolean");
  return flaw ?? (row.message === undefined ? undefined : flawOfMessage(row.message));
}

/** A copy with only the fields that we know. */
export function rowIn(value: unknown): Row | undefined {
  if (!isFields(value) || flawOf(value)) return undefined;
  const row: Fields = {};
  for (const name in value) if (KEPT.has(name)) row[name] = value[name];
  if (isFields(value.message)) row.message = { ...value.message };
  if (isFields(value.attachment)) row.attachment = { ...value.attachment };
  return row as unknown as Row;
}
