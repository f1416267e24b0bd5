/**
 * The rows of pi's session file: a header, then entries that form a tree by `id` and `parentId`. "Entry" is pi's word,
 * and so is "branch", for a path through that tree.
 */
import * as is from "../../../git/base/schema";
import { type SplitPrompt, splitBlocks, unwrapped } from "../shared/typed-text";

/** The entry that our extension writes before each prompt. Its id is the prompt's id. */
export const PROMPT_MARK = "mendcode-prompt";
/**
 * The type of the placeholder that is stored for an entry which a resume does not need. Its id is kept, since a
 * compaction may name it as the first entry to keep.
 */
export const OMITTED = "omitted";

function buildSchemas() {
  const text = is.optional(is.string());
  const count = is.nullish(is.number());
  const usage = is.optional(is.looseObject({ input: count, output: count, cacheRead: count, cacheWrite: count }));
  const block = is.looseObject({
    type: is.string(),
    text,
    thinking: text,
    id: text,
    name: text,
    arguments: is.optional(is.unknown()),
    data: text,
    mimeType: text,
  });
  const content = is.optional(is.union([is.string(), is.array(block)]));
  const message = is.looseObject({
    role: is.string(),
    content,
    usage,
    model: text,
    stopReason: text,
    errorMessage: text,
    toolCallId: text,
    isError: is.optional(is.boolean()),
    command: text,
  });
  const row = is.looseObject({
    type: is.string(),
    id: is.string(),
    parentId: is.nullish(is.string()),
    message: is.optional(message),
    customType: text,
    content,
    usage,
    firstKeptEntryId: text,
  });
  return { block, message, row };
}

let schemas: ReturnType<typeof buildSchemas> | undefined;
type Schemas = NonNullable<typeof schemas>;
export type Row = is.Infer<Schemas["row"]>;
export type Message = is.Infer<Schemas["message"]>;
export type Block = is.Infer<Schemas["block"]>;
export type Content = Message["content"];

/** Undefined for the header, and for anything else that is no entry. */
export function parseRow(value: unknown): Row | undefined {
  schemas ??= buildSchemas();
  const row = schemas.row.safeParse(value).data;
  return row?.type === "session" ? undefined : row;
}

/** Why a row does not parse. */
export function flawOf(value: unknown): is.Flaw | undefined {
  schemas ??= buildSchemas();
  return schemas.row.safeParse(value).error;
}

export function parseMessage(value: unknown): Message | undefined {
  schemas ??= buildSchemas();
  return schemas.message.safeParse(value).data;
}

export function textOf(content: Content): string {
  if (typeof content === "string") return content;
  return (content ?? []).flatMap(({ type, text }) => (type === "text" && text ? [text] : [])).join("\n");
}

/** `pi @name` puts that file's content before the prompt. With nothing typed, the file is the prompt. */
export function splitPrompt(text: string): SplitPrompt {
  const split = splitBlocks(text, /^<file name="/);
  return split.typed === "" ? unwrapped(text) : split;
}
