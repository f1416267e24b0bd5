import { isVendorContext, type Message, type Operation, partsOf } from "./rows";

export type NativeRow = Message | { compacted: Message[] };

export function isCompaction(row: NativeRow): row is { compacted: Message[] } {
  return !("id" in row);
}

/** A message as a resume needs it: without a hook's context, or the whole files that an edit keeps for display. */
export function slim(message: Message): Message {
  const { content, toolCalls } = message;
  const isInjected = (text: string | null | undefined) => /^<hook_context>.*<\/hook_context>$/s.test(text ?? "");
  return {
    ...message,
    content: Array.isArray(content) ? partsOf(content).filter(({ text }) => !isInjected(text)) : content,
    toolCalls: toolCalls?.map((call) => ({
      ...call,
      resultDisplay: typeof call.resultDisplay === "string" ? call.resultDisplay : undefined,
    })),
  };
}

function isForModel(message: Message): boolean {
  return (message.type === "user" || message.type === "gemini") && !isVendorContext(message);
}

/**
 * Replays operations into the rows that a resume needs. What a compaction replaces is kept before it, so that a
 * resume can leave the compaction out.
 */
export class History {
  private readonly entries = new Map<string, Message | Message[]>();

  /** Returns the messages that the operation takes out. */
  apply(operation: Operation): Message[] {
    switch (operation.type) {
      case "message":
        this.entries.set(operation.message.id, operation.message);
        return [];
      case "compaction":
        this.entries.set(`compaction ${operation.start}`, operation.messages);
        return [];
      case "remove":
        return this.take(operation.ids);
      case "rewind": {
        const ids = [...this.entries.keys()];
        return this.entries.has(operation.to) ? this.take(ids.slice(ids.indexOf(operation.to))) : [];
      }
    }
  }

  has(id: string): boolean {
    return this.entries.has(id);
  }

  rows(): NativeRow[] {
    return [...this.entries.values()].flatMap((entry): NativeRow[] => {
      if (Array.isArray(entry)) return [{ compacted: entry.filter(isForModel).map(slim) }];
      return isForModel(entry) ? [slim(entry)] : [];
    });
  }

  private take(ids: readonly string[]): Message[] {
    return ids.flatMap((id) => {
      const entry = this.entries.get(id);
      this.entries.delete(id);
      return entry && !Array.isArray(entry) ? [entry] : [];
    });
  }
}
