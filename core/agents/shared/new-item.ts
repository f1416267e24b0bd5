import type { Item } from "../../model/transcript";

/** A completed item, unless `more` gives another status. */
export function newItem(itemId: string, kind: string, text: string, more: Partial<Item> = {}): Item {
  return { itemId, kind, text, status: "completed", ...more };
}

/** Marks the place where the agent replaced its conversation by a summary. */
export function compactionNotice(itemId: string): Item {
  return newItem(itemId, "notice", "Conversation compacted", { source: "compaction" });
}
