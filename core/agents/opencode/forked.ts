/**
 * A fork gives every message a new id, but copies the rest. So a prompt is known by the mark in which our plugin has
 * named its conversation, and within that conversation by the millisecond of its creation.
 */
import type { Ancestry, RecordedTurn } from "../shared/ancestry";
import { fieldsOf, stringOf } from "../shared/fields";
import { type Message, typedText } from "./messages";
import { storedMessages } from "./reader";

function creationOf({ info }: Message): string {
  return String(fieldsOf(info.time).created ?? info.id);
}

/** A session's first turn also has rows from before it, which have no items. */
function promptsOf(turn: RecordedTurn): string[] {
  const own = new Set(turn.items().map(({ itemId }) => itemId));
  return storedMessages(turn.rows())
    .filter(({ info }) => own.has(info.id))
    .map(creationOf);
}

export function ancestryOf(history: readonly unknown[]): Ancestry | undefined {
  const prompts = storedMessages(history).filter(({ info, parts }) => info.role === "user" && typedText(parts, false));
  const conversations = prompts.at(-1)?.parts.flatMap(({ metadata }) => stringOf(metadata?.mendcode) ?? []);
  return conversations && { conversations, prompts: prompts.map(creationOf), promptsOf };
}
