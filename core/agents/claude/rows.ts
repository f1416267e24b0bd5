import * as z from "zod/mini";
import { isNotice } from "./signals";

function buildSchemas() {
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

  const Blocks = z.array(Block);

  const Row = z.object({
    type: z.string(),
    uuid: z.string(),
    parentUuid: text,
    logicalParentUuid: text,
    sessionId: text,
    timestamp: text,
    promptId: text,
    /** Only on a prompt. A fork overwrites `promptId` in the rows that it copies, but not this. */
    turnPromptId: text,
    subtype: text,
    content: z.optional(z.unknown()),
    toolUseResult: z.optional(z.unknown()),
    compactMetadata: z.nullish(z.record(z.string(), z.unknown())),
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
        content: z.union([z.string(), Blocks]),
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
  return { Blocks, Row };
}

type Schemas = ReturnType<typeof buildSchemas>;
export type Block = z.infer<Schemas["Blocks"]>[number];
export type Row = z.infer<Schemas["Row"]>;

let built: Schemas | undefined;

/** Built on first use: most hooks read no row. */
function schemas(): Schemas {
  built ??= buildSchemas();
  return built;
}

/** A row of the conversation. Bookkeeping rows have no `uuid`. */
export function parseRow(value: unknown): Row | undefined {
  if (typeof value !== "object" || value === null || !("uuid" in value)) return undefined;
  const row = schemas().Row.safeParse(value).data;
  return row?.isSidechain ? undefined : row;
}

/** Why a row does not parse. */
export function flawOf(value: unknown): z.core.$ZodError | undefined {
  return schemas().Row.safeParse(value).error;
}

export function blocksOf(content: unknown): Block[] {
  if (typeof content === "string") return [{ type: "text", text: content }];
  return Array.isArray(content) ? (schemas().Blocks.safeParse(content).data ?? []) : [];
}

export function isCompaction(row: Row): boolean {
  return row.subtype === "compact_boundary";
}

/** The ids of the rows from before a compaction that the model still gets whole. */
export function preservedBy({ compactMetadata }: Row): string[] {
  const ids = z.optional(z.array(z.string()));
  const listed = z.object({ uuids: ids, allUuids: ids }).safeParse(compactMetadata?.preservedMessages).data;
  return listed?.allUuids ?? listed?.uuids ?? [];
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
  return text.startsWith("<command-message>") ? slashCommandOf(text) : undefined;
}

/** A slash command as it was typed, from the echo that the log holds. */
export function slashCommandOf(text: string): string | undefined {
  if (!/^<command-(?:name|message)>/.test(text)) return undefined;
  const field = (name: string) => new RegExp(`<command-${name}>(.*)</command-${name}>`, "s").exec(text)?.[1] ?? "";
  return `${field("name")} ${field("args")}`.trim();
}
