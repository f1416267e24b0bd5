import { drop, type NativePart, type OpenRows, partsOfPrompt, partsOfReply, withText } from "../shared/native-parts";
import { isContext } from "./context-rows";
import { splitPrompt } from "./editor-context";
import { blocksOf, parseRow, type Row, textOf, userRowKind } from "./rows";

/** What Claude Code added for a prompt, such as a mentioned file, is logged right after it and goes with it. */
function dropPrompt(rows: Row[], prompt: Row): void {
  const at = rows.indexOf(prompt);
  const next = rows.findIndex((row, position) => position > at && !isContext(row.attachment));
  if (at >= 0) rows.splice(at, (next < 0 ? rows.length : next) - at);
}

function partsOf(row: Row, rows: Row[]): NativePart[] {
  const { message, attachment } = row;
  const prompt = (content: unknown, set: (blocks: ReturnType<typeof blocksOf>) => void): NativePart[] => {
    const write = (text: string) => set(withText(blocksOf(content), text));
    return partsOfPrompt(splitPrompt(textOf(content)), write, () => dropPrompt(rows, row));
  };
  if (attachment?.type === "queued_command")
    return prompt(attachment.prompt, (blocks) => Object.assign(attachment, { prompt: blocks }));
  if (!message) return [];
  if (userRowKind(row) === "prompt") return prompt(message.content, (content) => Object.assign(message, { content }));
  const blocks = message.content;
  if (typeof blocks === "string") return [];
  if (row.type === "assistant") return partsOfReply(blocks, "tool_use");
  return blocks
    .filter(({ type }) => type === "tool_result")
    .map((block) => ({
      kind: "tool",
      key: block.tool_use_id ?? "",
      write: (text) => Object.assign(block, { content: withText(blocksOf(block.content), text) }),
      remove: () => drop(blocks, block),
    }));
}

export function openRows(stored: readonly unknown[]): OpenRows {
  const rows = stored.flatMap((value) => parseRow(value) ?? []);
  return {
    parts: rows.flatMap((row) => partsOf(row, rows)),
    rows: () => rows.filter(({ message }) => message?.content.length !== 0),
  };
}
