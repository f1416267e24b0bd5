import * as z from "zod/mini";
import { isNotice } from "./signals";

const text = z.nullish(z.string());
const flag = z.nullish(z.boolean());
const count = z.nullish(z.number());

const Block = z.looseObject({
  type: z.string(),
  text,
  thinking: text,
  id: text,
  name: text,
  input: z.optional(z.unknown()),
  tool_use_id: text,
  content: z.optional(z.unknown()),
  is_error: flag,
  source: z.optional(z.unknown()),
});
export type Block = z.infer<typeof Block>;

const Content = z.union([z.string(), z.array(Block)]);

/** A row of the conversation. Bookkeeping rows have no `uuid`, and so do not parse. */
const Row = z.object({
  type: z.string(),
  uuid: z.string(),
  parentUuid: text,
  logicalParentUuid: text,
  sessionId: text,
  timestamp: text,
  promptId: text,
  subtype: text,
  content: z.optional(z.unknown()),
  toolUseResult: z.optional(z.unknown()),
  compactMetadata: z.optional(z.unknown()),
  attachment: z.optional(z.looseObject({ type: text })),
  isMeta: flag,
  isSidechain: flag,
  isCompactSummary: flag,
  isApiErrorMessage: flag,
  preventContinuation: flag,
  message: z.optional(
    z.looseObject({
      id: text,
      model: text,
      content: Content,
      usage: z.nullish(
        z.looseObject({
          input_tokens: count,
          output_tokens: count,
          cache_read_input_tokens: count,
          cache_creation_input_tokens: count,
        }),
      ),
    }),
  ),
});
export type Row = z.infer<typeof Row>;

export function parseRow(value: unknown): Row | undefined {
  const row = Row.safeParse(value).data;
  return row?.isSidechain ? undefined : row;
}

export function blocksOf(content: unknown): Block[] {
  const parsed = Content.safeParse(content).data ?? [];
  return typeof parsed === "string" ? [{ type: "text", text: parsed }] : parsed;
}

export function textOf(content: unknown): string {
  return blocksOf(content)
    .flatMap((block) => (block.type === "text" && block.text ? [block.text] : []))
    .join("\n");
}

/** Most `user` rows are not prompts, and many of those carry no flag: they are known by how their text starts. */
export function userRowKind(row: Row): "prompt" | "shell" | "result" | "interrupt" | "notice" | "meta" | undefined {
  if (row.type !== "user") return undefined;
  if (blocksOf(row.message?.content).some(({ type }) => type === "tool_result")) return "result";
  if (row.isMeta) return "meta";
  const start = textOf(row.message?.content);
  if (start.startsWith("[Request interrupted")) return "interrupt";
  if (start.startsWith("<bash-input>")) return "shell";
  return row.isCompactSummary ||
    isNotice(start) ||
    /^<(?:local-command-|bash-std|command-(?:name|message)>)/.test(start)
    ? "notice"
    : "prompt";
}

/** What the user typed, if the row is a prompt or a slash command that goes to the model. */
export function promptOf(row: Row): string | undefined {
  const text = textOf(row.message?.content);
  if (userRowKind(row) === "prompt") return text;
  if (!text.startsWith("<command-message>")) return undefined;
  const field = (name: string) => new RegExp(`<command-${name}>(.*)</command-${name}>`, "s").exec(text)?.[1] ?? "";
  return `${field("name")} ${field("args")}`.trim();
}
