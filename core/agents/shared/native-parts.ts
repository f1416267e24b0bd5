/** The places in an agent's stored rows at which its model meets a recorded item, so that `edit` can change them. */

export interface NativePart {
  /** That of its item. */
  kind: "user_message" | "agent_message" | "reasoning" | "tool";
  /** A tool call's id, or else the text. A call and its result are two parts with one key. */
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

/** Blocks with one new text in place of theirs. Images stay. */
export function withText<Block extends { type: string }>(blocks: readonly Block[], text: string) {
  return [{ type: "text", text }, ...blocks.filter(({ type }) => type !== "text")];
}

interface ReplyBlock {
  type: string;
  text?: string | null;
  thinking?: string | null;
  id?: string | null;
}

/** For a reply laid out as Anthropic's API has it, whatever its tool calls' `type`. */
export function partsOfReply(blocks: ReplyBlock[], callType: string): NativePart[] {
  return blocks.flatMap((block): NativePart[] => {
    const remove = () => drop(blocks, block);
    if (block.type === callType) return [{ kind: "tool", key: block.id ?? "", remove }];
    if (block.type === "thinking") return [{ kind: "reasoning", key: block.thinking ?? "", remove }];
    const write = (text: string) => blocks.splice(blocks.indexOf(block), 1, { type: "text", text });
    return block.type === "text" ? [{ kind: "agent_message", key: block.text ?? "", write, remove }] : [];
  });
}
