import { fieldsOf, listOf } from "../shared/fields";
import { drop, type NativePart, type OpenRows, partsOfPrompt } from "../shared/native-parts";
import { unwrapped } from "../shared/typed-text";
import { splitPrompt } from "./editor-context";
import { eventOf, parseRow, type Row, textOf } from "./rows";

/** A message is stored twice: for the model, and as an event for the screen. */
function messageParts(row: Row, rows: Row[], events: Row[]): NativePart[] {
  const isPrompt = row.payload.role === "user";
  return listOf(row.payload.content)
    .map(fieldsOf)
    .flatMap((block): NativePart[] => {
      const key = textOf(block.text);
      const prompt = isPrompt ? splitPrompt(key) : unwrapped(key);
      // The event that an import makes for an older log has only what was typed.
      const isCopy = (text: unknown) => text === key || text === prompt.typed;
      const event = events.find(({ payload }) => {
        const { type, content } = fieldsOf(payload.item);
        return type === (isPrompt ? "UserMessage" : "AgentMessage") && isCopy(textOf(content));
      });
      if (event) drop(events, event);
      const shown = listOf(fieldsOf(event?.payload.item).content).map(fieldsOf);
      const write = (text: string) => {
        block.text = text;
        for (const copy of shown) if (isCopy(copy.text)) copy.text = text;
      };
      const remove = () => {
        for (const gone of [row, event]) if (gone) drop(rows, gone);
      };
      return isPrompt ? partsOfPrompt(prompt, write, remove) : [{ kind: "agent_message", key, write, remove }];
    });
}

function partsOf(row: Row, rows: Row[], events: Row[]): NativePart[] {
  const { payload } = row;
  const remove = () => drop(rows, row);
  if (row.type !== "response_item") return [];
  if (payload.type === "message") return messageParts(row, rows, events);
  if (payload.type === "reasoning")
    return [{ kind: "reasoning", key: textOf(payload.summary) || textOf(payload.content), remove }];
  if (typeof payload.call_id !== "string") return [];
  const write = "output" in payload ? (output: string) => Object.assign(payload, { output }) : undefined;
  return [{ kind: "tool", key: payload.call_id, write, remove }];
}

/**
 * A script's calls are recorded in its place, under ids that the model never sees. So where the turn's items and the
 * model's calls are equally many, they are matched in order. A script that made several calls has no match.
 */
function rekeyScripts(parts: readonly NativePart[], calls: readonly string[]): void {
  const tools = parts.filter(({ kind }) => kind === "tool");
  const native = [...new Set(tools.map(({ key }) => key))];
  const isInOrder = native.every((id, at) => id === calls[at] || !calls.includes(id));
  if (native.length !== calls.length || !isInOrder) return;
  for (const part of tools) part.key = calls[native.indexOf(part.key)] ?? part.key;
}

export function openRows(stored: readonly unknown[], calls: readonly string[]): OpenRows {
  const rows = stored.flatMap((value) => parseRow(value) ?? []);
  const events = rows.filter((row) => eventOf(row) === "item_completed");
  const parts = rows.flatMap((row) => partsOf(row, rows, events));
  rekeyScripts(parts, calls);
  return { parts, rows: () => rows };
}
