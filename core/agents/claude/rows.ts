import * as is from "../../../git/base/schema";
import { splitPrompt } from "./editor-context";
import { type Block, isBlockList, type Row, rowIn } from "./row-shape";
import { isNotice } from "./signals";

export type { Block, Row };

export function blocksOf(content: unknown): Block[] {
  if (typeof content === "string") return [{ type: "text", text: content }];
  return isBlockList(content) ? content : [];
}

/** Undefined for bookkeeping rows, which have no `uuid`, and for the rows of a sub-agent (a "sidechain"). */
export function parseRow(value: unknown): Row | undefined {
  const row = rowIn(value);
  return row?.isSidechain ? undefined : row;
}

export function isCompaction(row: Row): boolean {
  return row.subtype === "compact_boundary";
}

/** The ids of the rows from before a compaction that the model still gets whole. */
export function preservedBy({ compactMetadata }: Row): string[] {
  const ids = is.optional(is.array(is.string()));
  const listed = is.object({ uuids: ids, allUuids: ids }).safeParse(compactMetadata?.preservedMessages).data;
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
  const isEcho = /^<(?:local-command-|bash-std|command-(?:name|message)>)/.test(start);
  return row.isCompactSummary || isNotice(start) || isEcho ? "notice" : "prompt";
}

/** What the user typed, if the row is a prompt or a slash command that goes to the model. */
export function typedPrompt(row: Row): string | undefined {
  const text = textOf(row.message?.content);
  if (userRowKind(row) === "prompt") return splitPrompt(text).typed;
  return text.startsWith("<command-message>") ? slashCommandOf(text) : undefined;
}

/** A prompt may have no typed text, as when it is only an image. */
export function isTyped(row: Row): boolean {
  return typedPrompt(row) !== undefined;
}

/** A slash command as it was typed, from the echo that the log holds. */
export function slashCommandOf(text: string): string | undefined {
  if (!/^<command-(?:name|message)>/.test(text)) return undefined;
  const field = (name: string) => new RegExp(`<command-${name}>(.*)</command-${name}>`, "s").exec(text)?.[1] ?? "";
  return `${field("name")} ${field("args")}`.trim();
}
