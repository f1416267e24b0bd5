/** The rows of a rollout, Codex's log. The format is internal, so a field of the wrong type counts as absent. */

import { parseShallow } from "../../../git/base/nesting";
import { type Fields, fieldsOf, listOf, stringOf } from "../shared/fields";
import type { SplitPrompt } from "../shared/typed-text";
import { splitPrompt } from "./editor-context";

export interface Row {
  timestamp?: string;
  type: string;
  payload: Fields;
}

/** A string, or a list of strings or of blocks with `text`. */
export function textOf(value: unknown): string {
  const parts = listOf(value).flatMap((part) => stringOf(part) ?? stringOf(fieldsOf(part).text) ?? []);
  return stringOf(value) ?? parts.join("\n");
}

export function parseJson(text: unknown): unknown {
  try {
    return parseShallow(String(text));
  } catch {
    return text;
  }
}

/** Sets what the user typed in a message apart from an editor's context. The tags around images are left out. */
export function splitMessage(content: unknown): SplitPrompt {
  const blocks = Array.isArray(content)
    ? content.filter((block) => !/^<\/?image\b.*>$/.test(textOf([block])))
    : content;
  return splitPrompt(textOf(blocks));
}

export function parseRow(value: unknown): Row | undefined {
  const { timestamp, type, payload, metadata } = fieldsOf(value);
  // The model's answer to a request for a summary was never part of the conversation.
  if (typeof type !== "string" || payload === undefined || fieldsOf(metadata).compaction_output) return undefined;
  return { timestamp: stringOf(timestamp), type, payload: fieldsOf(payload) };
}

export function eventOf({ type, payload }: Row): string | undefined {
  return type === "event_msg" ? stringOf(payload.type) : undefined;
}

/** The id of the turn that this row starts. */
export function turnStartedBy(row: Row): string | undefined {
  return eventOf(row) === "task_started" ? stringOf(row.payload.turn_id) : undefined;
}

export function endsTurn(row: Row): boolean {
  return eventOf(row) === "task_complete" || eventOf(row) === "turn_aborted";
}

/**
 * Whether a message was added by Codex or a hook: instructions, an account of the environment, or context. These are
 * not stored, since a resume gets fresh ones.
 */
export function isInjected(item: Fields): boolean {
  const text = textOf(item.content);
  if (item.role === "developer" || item.role === "system") return !text.startsWith("<turn_aborted>");
  const kinds = listOf(fieldsOf(item.internal_chat_message_metadata_passthrough).content_item_kinds);
  const isContext =
    /^(?:<(?:environment_context|recommended_plugins|user_instructions)>|# AGENTS\.md instructions)/.test(text);
  return item.role === "user" && isContext && !kinds.includes("user.text");
}
