import type { Item } from "../../model/transcript";

/** A completed item, unless `more` gives another status. */
export function newItem(itemId: string, kind: string, text: string, more: Partial<Item> = {}): Item {
  return { itemId, kind, text, status: "completed", ...more };
}

/** Marks the place where the agent replaced its conversation by a summary. */
export function compactionNotice(itemId: string): Item {
  return newItem(itemId, "notice", "Conversation compacted", { source: "compaction" });
}

/** Collects items in the order of a log. A tool call and its result are logged apart, and become one item. */
export class ItemBuilder {
  private readonly calls = new Map<string, Item>();

  /** Items are appended to `items`. */
  constructor(private readonly items: Item[]) {}

  add(itemId: string, kind: string, text: string, more?: Partial<Item>): Item {
    const item = newItem(itemId, kind, text, more);
    this.items.push(item);
    return item;
  }

  addCompaction(itemId: string): void {
    this.items.push(compactionNotice(itemId));
  }

  /** The call counts as interrupted until its result is added. */
  addCall(callId: string, more: Partial<Item>): Item {
    const call = this.add(callId, "tool", "", { status: "interrupted", ...more });
    this.calls.set(callId, call);
    return call;
  }

  findCall(callId: string): Item | undefined {
    return this.calls.get(callId);
  }

  /**
   * If an earlier reading of the log took the call, the result becomes an item without `tool`. `overlayItems` joins
   * the two by their id when the turn is read.
   */
  addResult(callId: string, text: string, status: "completed" | "failed", more?: Partial<Item>): void {
    const call = this.findCall(callId) ?? this.add(callId, "tool", "");
    Object.assign(call, { text, status }, more);
  }
}
