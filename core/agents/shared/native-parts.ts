/**
 * For `edit`, which changes a recorded item. A resume uses the agent's stored rows and not our items, so the same
 * change has to be made there. A part is one place in those rows that holds an item's content.
 */

import { type SplitPrompt, unwrapped } from "./typed-text";

export interface NativePart {
  /** The kind of the item that this part belongs to. */
  kind: "user_message" | "agent_message" | "reasoning" | "tool";
  /**
   * What matches the part to its item: a tool call's id, or else the text. A call and its result are two parts with one
   * key.
   */
  key: string;
  /** Absent where there is no text that may change: a call's input, or reasoning, which its provider signs. */
  write?(text: string): void;
  remove(): void;
}

export interface OpenRows {
  /** Oldest first. */
  parts: NativePart[];
  /** The rows as the parts' changes have left them, without any that is now empty. */
  rows(): unknown[];
}

export function drop<T>(list: T[], entry: T): void {
  if (list.includes(entry)) list.splice(list.indexOf(entry), 1);
}

/** Replaces all text blocks by one that holds `text`. Other blocks, such as images, stay. */
export function withText<Block extends { type: string }>(
  blocks: readonly Block[],
  text: string,
): (Block | { type: string; text: string })[] {
  return [{ type: "text", text }, ...blocks.filter(({ type }) => type !== "text")];
}

/**
 * The parts of a prompt, where `write` sets the whole message. A new text replaces what was typed, and the context
 * stays. A prompt with context has a second part, since earlier releases stored the whole message as its item.
 */
export function partsOfPrompt(prompt: SplitPrompt, write: (whole: string) => void, remove: () => void): NativePart[] {
  const whole = prompt.before + prompt.typed + prompt.after;
  const readings = whole === prompt.typed ? [prompt] : [prompt, unwrapped(whole)];
  return readings.map(({ before, typed, after }) => ({
    kind: "user_message",
    key: typed,
    write: (text) => write(before + text + after),
    remove,
  }));
}

interface ReplyBlock {
  type: string;
  text?: string | null;
  thinking?: string | null;
  id?: string | null;
}

/**
 * The parts of a reply that is a list of blocks, as in Anthropic's API. `callType` is the `type` of a tool call's
 * block, such as `tool_use`.
 */
export function partsOfReply(blocks: ReplyBlock[], callType: string): NativePart[] {
  return blocks.flatMap((block): NativePart[] => {
    const remove = () => drop(blocks, block);
    if (block.type === callType) return [{ kind: "tool", key: block.id ?? "", remove }];
    if (block.type === "thinking") return [{ kind: "reasoning", key: block.thinking ?? "", remove }];
    const write = (text: string) => blocks.splice(blocks.indexOf(block), 1, { type: "text", text });
    return block.type === "text" ? [{ kind: "agent_message", key: block.text ?? "", write, remove }] : [];
  });
}
