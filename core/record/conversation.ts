import type { LogCursor } from "../model/state";
import { type Item, NO_USAGE, type Outcome, type Transcript, type Usage } from "../model/transcript";
import { type Mask, redactSigned, redactText, redactValue } from "../secrets/redact";
import type { Attachment } from "../store/turn-commit";

/** What was said and done in a turn, or in a late part of one, before it is redacted. */
export interface Conversation {
  items: Item[];
  native: unknown[];
  attachments: Attachment[];
  usage: Usage;
  model?: string;
  /** How the agent's log says that the turn ended. */
  outcome?: Outcome;
  error?: Transcript["error"];
  /** Where the next reading of the log starts. */
  cursor?: LogCursor;
  /** The ids of earlier prompts that the log shows to have been rewound in the agent. */
  dropped?: string[];
  /** The prompt's id, for an agent whose hooks give none. */
  promptId?: string;
}

export function conversationOf(items: Item[] = []): Conversation {
  return { items, native: [], attachments: [], usage: NO_USAGE };
}

/** Keeps the start and the end of a text that is over `limit` bytes. */
export function shorten(text: string, limit: number): string {
  if (text.length * 3 <= limit || Buffer.byteLength(text) <= limit) return text;
  const bytes = Buffer.from(text);
  const half = Math.max(0, Math.floor((limit - 48) / 2));
  const start = bytes.toString("utf8", 0, half).replace(/\ufffd+$/, "");
  const end = bytes.toString("utf8", bytes.length - half).replace(/^\ufffd+/, "");
  return `${start}\n… ${bytes.length - 2 * half} bytes left out …\n${end}`;
}

/** Shortens each long string, which keeps the input's shape. If that is not enough, its JSON is shortened as text. */
function shortenInput(input: unknown, limit: number): unknown {
  const fits = (json: string) => Buffer.byteLength(json) <= limit;
  const json = JSON.stringify(input);
  if (json === undefined || fits(json)) return input;
  const trimmed = JSON.stringify(input, (_, value) => (typeof value === "string" ? shorten(value, limit / 3) : value));
  return fits(trimmed) ? JSON.parse(trimmed) : shorten(json, limit);
}

function storedItem(item: Item, mask: Mask, limit: number): Item {
  // Redaction comes first: a secret cut in half would no longer be recognised.
  const redacted = redactValue(item, mask) as Item;
  if (redacted.kind !== "tool") return redacted;
  const text = shorten(redacted.text, limit);
  const tool = redacted.tool && { ...redacted.tool, input: shortenInput(redacted.tool.input, limit) };
  return text === redacted.text && tool?.input === redacted.tool?.input
    ? redacted
    : { ...redacted, text, tool, truncated: true };
}

export function isText(content: Buffer): boolean {
  return !content.includes(0) && content.equals(Buffer.from(content.toString()));
}

/** The conversation as it may be stored. */
export function redactConversation(conversation: Conversation, mask: Mask, toolTextLimit: number): Conversation {
  const { items, native, attachments, error } = conversation;
  return {
    ...conversation,
    items: items.map((item) => storedItem(item, mask, toolTextLimit)),
    native: native.map((row) => redactSigned(row, mask)),
    attachments: attachments.map(({ name, content }) => ({
      name,
      content: isText(content) ? Buffer.from(redactText(content.toString(), mask)) : content,
    })),
    error: error && { ...error, message: redactText(error.message, mask) },
  };
}
