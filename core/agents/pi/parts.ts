import { type NativePart, type OpenRows, partsOfPrompt, partsOfReply, withText } from "../shared/native-parts";
import { OMITTED, parseRow, type Row, splitPrompt, textOf } from "./rows";

function partsOf({ message }: Row): NativePart[] {
  if (!message) return [];
  const { role, content, toolCallId = "" } = message;
  const blocks = Array.isArray(content) ? content : [];
  if (role === "assistant") return partsOfReply(blocks, "toolCall");
  const change = {
    write: (text: string) => Object.assign(message, { content: withText(blocks, text) }),
    remove: () => Object.assign(message, { role: OMITTED }),
  };
  if (role === "user") return partsOfPrompt(splitPrompt(textOf(content)), change.write, change.remove);
  return role === "toolResult" ? [{ kind: "tool", key: toolCallId, ...change }] : [];
}

function isGone({ message }: Row): boolean {
  return message?.role === OMITTED || (message?.role === "assistant" && message.content?.length === 0);
}

export function openRows(stored: readonly unknown[]): OpenRows {
  const rows = stored.flatMap((value) => parseRow(value) ?? []);
  return {
    parts: rows.flatMap(partsOf),
    rows: () => rows.map((row) => (isGone(row) ? { type: OMITTED, id: row.id } : row)),
  };
}
