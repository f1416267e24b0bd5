import type { NativePart, OpenRows } from "../agents/shared/native-parts";
import type { Item } from "../model/transcript";

/**
 * The parts that stand for an item, or none if that is not certain. Equal texts are matched from the end, since a
 * session's first turn also holds the rows from before it was recorded.
 */
function partsFor({ parts }: OpenRows, items: readonly Item[], item: Item): NativePart[] {
  const { kind, itemId, text } = item;
  const candidates = parts.filter((part) => part.kind === kind && part.key === (kind === "tool" ? itemId : text));
  if (kind === "tool") return candidates;
  const twins = items.filter((other) => other.kind === kind && other.text === text);
  const part = candidates.length >= twins.length ? candidates.at(twins.indexOf(item) - twins.length) : undefined;
  return part ? [part] : [];
}

/** Makes the same change in the agent's own rows. With no text, it deletes. Returns the item that has no match. */
export function reviseRows(
  open: OpenRows,
  items: readonly Item[],
  chosen: readonly Item[],
  text: string | undefined,
): Item | undefined {
  const matches = chosen.map((item) => ({
    item,
    parts: partsFor(open, items, item).filter(({ write }) => text === undefined || write),
  }));
  const unmatched = matches.find(({ parts }) => parts.length === 0);
  if (unmatched) return unmatched.item;
  for (const part of matches.flatMap(({ parts }) => parts)) {
    if (text === undefined) part.remove();
    else part.write?.(text);
  }
  return undefined;
}
