/** From rows to what a turn stores: its items, tokens and outcome, and the rows that a resume needs. */
import type { Conversation } from "../../../model/conversation";
import { addUsage, type Item, NO_USAGE, type Usage } from "../../../model/transcript";
import { attachmentOf, attachmentsField, type DetachedFile } from "../attachments";
import { compactionNotice } from "../new-item";
import { OpenRow } from "./open-row";
import { filesOf, isContent } from "./parts";
import type { ContentPart, LoggedFile, Part, Reader } from "./reader";

export interface Reading extends Conversation {
  /** The id of the last usage. The next reading of the log passes it as `counted`. */
  lastCounted: string | undefined;
}

export interface ReadingOptions<Row> {
  /** Rows from before the session's first turn. They are stored, and make no items. */
  history?: readonly Row[];
  /** The id of a usage that an earlier reading has counted. */
  counted?: string;
  /** For a log that takes rows back: those to store, in place of the rows that make the items. */
  remaining?: readonly Row[];
}

/** Decodes each file once, whether for an item or for a stored row. */
class Files {
  private readonly decoded = new Map<LoggedFile, DetachedFile>();

  of(part: Part): [LoggedFile, DetachedFile][] {
    return filesOf(part)
      .filter((file) => "base64" in file)
      .map((file) => {
        const detached = this.decoded.get(file) ?? attachmentOf(file.mime, file.base64);
        this.decoded.set(file, detached);
        return [file, detached];
      });
  }

  all(): DetachedFile[] {
    return [...new Map(this.decoded.values().map((file) => [file.name, file])).values()];
  }
}

function itemOf(part: ContentPart): Item | undefined {
  const { id: itemId } = part;
  const status = "completed";
  switch (part.kind) {
    case "prompt":
      return { itemId, kind: "user_message", text: part.text.typed, status };
    case "shell":
      return { itemId, kind: "user_message", text: part.text, status, source: "shell" };
    case "reply":
      return part.text ? { itemId, kind: "agent_message", text: part.text, status } : undefined;
    case "reasoning":
      return part.text ? { itemId, kind: "reasoning", text: part.text, status } : undefined;
    case "notice":
      return { itemId, kind: "notice", text: part.text, status: part.status ?? status, subAgent: part.subAgent };
    case "call": {
      const { subAgent, tool, needsNoResult } = part;
      return { itemId, kind: "tool", text: "", status: needsNoResult ? status : "interrupted", subAgent, tool };
    }
    case "result":
      return { itemId, kind: "tool", text: part.text, status: part.status, subAgent: part.subAgent };
  }
}

/**
 * A call and its result become one item. If an earlier reading of the log took the call, the result is an item without
 * `tool`, and `overlayItems` joins the two when the turn is read.
 */
function itemsOf(parts: readonly Part[], files: Files): Item[] {
  const items: Item[] = [];
  const calls = new Map<string, Item>();
  for (const part of parts) {
    if (part.kind === "compaction" && part.id !== undefined) items.push(compactionNotice(part.id));
    const item = isContent(part) && part.only !== "model" ? itemOf(part) : undefined;
    if (!item) continue;
    Object.assign(item, attachmentsField(files.of(part).map(([, detached]) => detached)));
    const call = part.kind === "result" ? calls.get(part.id) : undefined;
    if (call)
      Object.assign(call, item, { subAgent: item.subAgent ? { ...call.subAgent, ...item.subAgent } : call.subAgent });
    else items.push(item);
    if (part.kind === "call") calls.set(part.id, item);
  }
  return items;
}

export function endingOf(parts: Iterable<Part>): Pick<Conversation, "outcome" | "error"> {
  let ending: Pick<Conversation, "outcome" | "error"> = {};
  for (const part of parts) {
    if (part.kind !== "ending") continue;
    const { outcome, error } = part;
    if (part.yields) ending = { outcome: ending.outcome ?? outcome, error: ending.error ?? error };
    else ending = { outcome, error };
  }
  return ending;
}

function usageOf(parts: readonly Part[], counted: string | undefined): Pick<Reading, "usage" | "lastCounted"> {
  const usages = parts.filter((part) => part.kind === "usage");
  const distinct = new Map<unknown, Usage>(usages.map((part) => [part.id ?? part, part.usage]));
  distinct.delete(counted);
  return { usage: distinct.values().reduce(addUsage, NO_USAGE), lastCounted: usages.at(-1)?.id ?? counted };
}

function storedRows<Row>(reader: Reader<Row>, rows: readonly OpenRow<Row>[], files: Files): unknown[] {
  return rows
    .map((open) => {
      for (const part of open.parts) for (const [file, { name }] of files.of(part)) file.detach(name);
      open.removeAll("briefing");
      return (open.isGone ? undefined : reader.stored(open.row)) ?? reader.placeholderFor?.(open.row);
    })
    .filter((row) => row !== undefined);
}

export function readRows<Row>(reader: Reader<Row>, rows: readonly Row[], options: ReadingOptions<Row> = {}): Reading {
  const { history = [], counted, remaining } = options;
  const openAll = (some: readonly Row[]) => some.map((row) => new OpenRow(reader, row));
  const opened = openAll(rows);
  const apart = opened.flatMap(({ parts }) => parts);
  const parts = reader.join?.(apart) ?? apart;
  const files = new Files();
  const items = itemsOf(parts, files);
  const earlier = storedRows(reader, openAll(history), files);
  const own = storedRows(reader, remaining ? openAll(remaining) : opened, files);
  return {
    items,
    native: [...earlier, ...own],
    historyRows: earlier.length,
    attachments: files.all(),
    model: parts.findLast((part) => part.kind === "model")?.model,
    ...usageOf(parts, counted),
    ...endingOf(parts),
  };
}
