/**
 * For `edit`, which changes a recorded item. A resume uses the agent's stored rows and not our items, so the same
 * change has to be made there.
 */
import type { Item } from "../../../model/transcript";
import { unwrapped } from "../typed-text";
import { distinctRows, OpenRow, parseAll } from "./open-row";
import { isContent } from "./parts";
import type { ContentPart, Part, Reader } from "./reader";

const ITEM_KINDS: Partial<Record<Part["kind"], string>> = {
  prompt: "user_message",
  reply: "agent_message",
  reasoning: "reasoning",
  call: "tool",
  result: "tool",
};

/** One place in the stored rows that holds an item's content. */
interface Spot {
  kind: string;
  /** What matches it to its item: a call's id, or else the text. A call and its result are two spots with one key. */
  key: string;
  part: ContentPart;
  write?(text: string): void;
  remove(): void;
}

function spotsOf(part: ContentPart, remove: () => void): Spot[] {
  const kind = ITEM_KINDS[part.kind];
  const write = "write" in part ? part.write : undefined;
  if (!kind) return [];
  if (part.kind === "call" || part.kind === "result") return [{ kind, key: part.id, part, write, remove }];
  if (part.kind !== "prompt") return [{ kind, key: part.text, part, write, remove }];
  // A new text replaces what was typed, and the context stays. Earlier releases made an item of the whole message.
  const { text } = part;
  const whole = text.before + text.typed + text.after;
  return (whole === text.typed ? [text] : [text, unwrapped(whole)]).map(({ before, typed, after }) => ({
    kind,
    key: typed,
    part,
    write: write && ((words) => write(before + words + after)),
    remove,
  }));
}

function removeFrom<Row>(rows: readonly OpenRow<Row>[], position: number, part: ContentPart): void {
  rows[position]?.remove(part);
  if (part.kind !== "prompt") return;
  for (const row of rows.slice(position + 1)) {
    if (row.parts.length === 0 || row.parts.some(({ kind }) => kind !== "context")) break;
    row.drop();
  }
}

/**
 * A script's calls have ids of their own. So where the turn's items and the model's calls are equally many, they are
 * matched in order. A script that made several calls has no match.
 */
function rekeyScripts(spots: readonly Spot[], items: readonly Item[]): void {
  if (!spots.some(({ part }) => part.kind === "call" && part.isScript)) return;
  const recorded = items.filter(({ kind }) => kind === "tool").map(({ itemId }) => itemId);
  const tools = spots.filter(({ kind }) => kind === "tool");
  const models = [...new Set(tools.map(({ key }) => key))];
  const isInOrder = models.every((id, at) => id === recorded[at] || !recorded.includes(id));
  if (models.length !== recorded.length || !isInOrder) return;
  for (const spot of tools) spot.key = recorded[models.indexOf(spot.key)] ?? spot.key;
}

/**
 * The spots that stand for an item, or none if that is not certain. Equal texts are matched from the end, since a
 * session's first turn also holds the rows from before it was recorded.
 */
function spotsFor(spots: readonly Spot[], items: readonly Item[], item: Item): Spot[] {
  const { kind, itemId, text } = item;
  const candidates = spots.filter((spot) => spot.kind === kind && spot.key === (kind === "tool" ? itemId : text));
  if (kind === "tool") return candidates;
  const twins = items.filter((other) => other.kind === kind && other.text === text);
  const spot = candidates.length >= twins.length ? candidates.at(twins.indexOf(item) - twins.length) : undefined;
  return spot ? [spot] : [];
}

export type EditedRows = { rows: unknown[]; unmatched?: undefined } | { unmatched: Item };

/** Gives the `chosen` among a turn's `items` a new text in its stored rows. With no text, it deletes them. */
export function editRows<Row>(
  reader: Reader<Row>,
  stored: readonly unknown[],
  items: readonly Item[],
  chosen: readonly Item[],
  text: string | undefined,
): EditedRows {
  const rows = distinctRows(reader, parseAll(reader, stored)).map((row) => new OpenRow(reader, row));
  const spots = rows.flatMap(({ parts }, position) =>
    parts.filter(isContent).flatMap((part) => spotsOf(part, () => removeFrom(rows, position, part))),
  );
  rekeyScripts(spots, items);
  const forModel = spots.filter(({ part }) => part.only !== "screen");
  const forScreen = spots.filter(({ part }) => part.only === "screen");
  const changed: Spot[] = [];
  for (const item of chosen) {
    const needed = spotsFor(forModel, items, item).filter(({ write }) => text === undefined || write);
    if (needed.length === 0) return { unmatched: item };
    changed.push(...needed, ...spotsFor(forScreen, items, item));
  }
  for (const spot of changed) {
    if (text === undefined) spot.remove();
    else spot.write?.(text);
  }
  return { rows: rows.flatMap((row) => row.remains()) };
}
