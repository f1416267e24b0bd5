import * as z from "zod/mini";
import { parseShallow } from "../../git/base/nesting";
import { lineOfError } from "../agents/shared/logs/broken-json";
import { UserError } from "../base/errors";
import { decodeText } from "../base/text";
import { Item } from "../model/transcript";

function invalid(file: string, problem: string): UserError {
  return new UserError(
    "invalid_input",
    `${file}: ${problem}.`,
    'Give a JSON list such as [{"kind":"agent_message","text":"Done."}]. The turn is still open.',
  );
}

function parseJson(text: string): unknown {
  try {
    return parseShallow(text);
  } catch {
    return undefined;
  }
}

function entriesOf(text: string, file: string): unknown[] {
  const whole = parseJson(text);
  if (Array.isArray(whole)) return whole;
  if (whole !== undefined) return z.object({ items: z.array(z.unknown()) }).safeParse(whole).data?.items ?? [whole];
  const lines = text.split("\n");
  const badLine = (number: number) => invalid(file, `line ${number} is not valid JSON`);
  const first = lines.find((line) => line.trim());
  if (first && parseJson(first) === undefined) {
    // One document over many lines. `JSON.parse` does not say where it goes wrong.
    throw badLine(lineOfError(text));
  }
  return lines.flatMap((line, at) => {
    if (!line.trim()) return [];
    const value = parseJson(line);
    if (value === undefined) throw badLine(at + 1);
    return [value];
  });
}

/** Items that a tool wrote down itself: a JSON list, an object with `items`, or one item a line. */
export function parseItems(content: Buffer, file: string): Item[] {
  const ids = new Set<string>();
  return entriesOf(decodeText(content, file), file).map((entry, at) => {
    // Many serialisers write null for a field that is not set.
    const given = Object.entries(entry ?? {}).filter(([, value]) => value !== null);
    const defaults = { itemId: `item-${at + 1}`, text: "", status: "completed" };
    const { data: item, error } = Item.safeParse({ ...defaults, ...Object.fromEntries(given) });
    if (!item) throw invalid(file, `item ${at + 1} has no valid ${error.issues[0]?.path.join(".")}`);
    if (ids.has(item.itemId)) throw invalid(file, `item ${at + 1} repeats an itemId`);
    ids.add(item.itemId);
    return item;
  });
}
