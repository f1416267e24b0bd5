/** What the readers share in making parts, and what all users of parts ask about them. */
import type { Usage } from "../../../model/transcript";
import { countOf } from "../fields";
import type { ContentPart, Part, RowFile } from "./reader";

const CONTENT_KINDS = new Set<Part["kind"]>(["prompt", "call", "result", "reply", "reasoning", "shell", "notice"]);
const STORED_MARK = "attachment:";

export function isContent(part: Part): part is ContentPart {
  return CONTENT_KINDS.has(part.kind);
}

export function filesOf(part: Part): RowFile[] {
  return ("files" in part && part.files) || [];
}

/** Whether a row with these parts is the first of a turn, or else the turn's prompt. */
export function startsTurn(part: Part): part is Extract<Part, { kind: "prompt" | "turn_start" }> {
  return part.kind === "turn_start" || (part.kind === "prompt" && !part.joinsTurn && part.only !== "model");
}

export function drop<T>(list: T[], entry: T): void {
  if (list.includes(entry)) list.splice(list.indexOf(entry), 1);
}

export function replace<T>(list: T[], entry: T, by: T): void {
  if (list.includes(entry)) list[list.indexOf(entry)] = by;
}

/** Replaces all text blocks by one that holds `text`. Other blocks, such as images, stay. */
export function withText<Block extends { type: string }>(
  blocks: readonly Block[],
  text: string,
): (Block | { type: string; text: string })[] {
  return [{ type: "text", text }, ...blocks.filter(({ type }) => type !== "text")];
}

/**
 * A file whose base64 is `holder[field]`. In a stored row, that field has its name. `whenLost` has to take the file out
 * of its row, or put a remark in its place.
 */
export function fileIn(holder: Record<string, unknown>, field: string, mime: string, whenLost: () => void): RowFile[] {
  const value = holder[field];
  if (typeof value !== "string") return [];
  const set = (text: string) => Object.assign(holder, { [field]: text });
  if (!value.startsWith(STORED_MARK)) return [{ mime, base64: value, detach: (name) => set(STORED_MARK + name) }];
  return [{ name: value.slice(STORED_MARK.length), attach: (base64) => (base64 ? set(base64) : whenLost()) }];
}

interface ReplyBlock {
  type: string;
  text?: string | null;
  thinking?: string | null;
  id?: string | null;
  name?: string | null;
  [field: string]: unknown;
}

/** What an agent calls the block of a tool call, and the field with its input. These are Anthropic's words. */
export const TOOL_USE = { type: "tool_use", input: "input" };

/** The parts of a reply that is a list of blocks, as in Anthropic's API. `idAt` names a block that has no id. */
export function partsOfBlocks(blocks: ReplyBlock[], idAt: (position: number) => string, call = TOOL_USE): Part[] {
  return blocks.flatMap((block, position): Part[] => {
    const id = idAt(position);
    const remove = () => drop(blocks, block);
    if (block.type === call.type)
      return [{ kind: "call", id: block.id ?? id, tool: { name: block.name ?? "", input: block[call.input] }, remove }];
    if (block.type === "thinking" || block.type === "redacted_thinking")
      return [{ kind: "reasoning", id, text: block.thinking ?? "", remove }];
    const write = (text: string) => replace(blocks, block, { type: "text", text });
    return block.type === "text" ? [{ kind: "reply", id, text: block.text ?? "", write, remove }] : [];
  });
}

/** For an agent whose count of input tokens includes the cached ones. */
export function usageWithCache(all: unknown, output: unknown, read: unknown, written?: unknown): Usage {
  const cacheRead = countOf(read);
  const cacheWrite = countOf(written);
  return { input: Math.max(0, countOf(all) - cacheRead - cacheWrite), output: countOf(output), cacheRead, cacheWrite };
}
