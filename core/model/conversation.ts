import { cutNesting } from "../../git/base/nesting";
import { isText, shorten } from "../base/text";
import type { Mask } from "../secrets/mask";
import { redactSigned, redactText, redactValue } from "../secrets/redact";
import type { Attachment } from "./attachment";
import type { LogCursor } from "./state";
import { type SubAgentReader, usageOfSubAgents } from "./sub-agents";
import {
  addUsage,
  type Item,
  NO_USAGE,
  type Outcome,
  type SubAgentLog,
  type Transcript,
  type Usage,
} from "./transcript";

/** A native row may say that it holds a file's content, so that the row can be withheld if the file is protected. */
export interface Quoting {
  /** An absolute path. */
  quotedFile?: string;
}

/** What was said and done in a turn, or in a late part of one, before it is redacted. */
export interface Conversation {
  items: Item[];
  native: unknown[];
  /** How many of those, at the start, are from before the session's first turn. */
  historyRows?: number;
  attachments: Attachment[];
  /** With that of `subAgents`. */
  usage: Usage;
  subAgents?: SubAgentLog[];
  /** For an agent whose sub-agents have logs of their own. Whoever stores the conversation takes what is new in them. */
  readSubAgents?: SubAgentReader;
  /** The same, from an agent that sends the sub-agents' whole conversations with its signal. */
  wholeSubAgents?: SubAgentLog[];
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

export function withSubAgents(conversation: Conversation, subAgents: SubAgentLog[]): Conversation {
  if (subAgents.length === 0) return conversation;
  return { ...conversation, subAgents, usage: addUsage(conversation.usage, usageOfSubAgents(subAgents)) };
}

/** Shortens each long string, which keeps the input's shape. If that is not enough, its JSON is shortened as text. */
function shortenInput(input: unknown, limit: number): unknown {
  const fits = (json: string) => Buffer.byteLength(json) <= limit;
  const json = JSON.stringify(input);
  if (json === undefined || fits(json)) return input;
  const trimmed = JSON.stringify(input, (_, value) => (typeof value === "string" ? shorten(value, limit / 3) : value));
  return fits(trimmed) ? JSON.parse(trimmed) : shorten(json, limit);
}

/** A tool's input keeps this many levels of lists and objects. */
export const MAX_INPUT_LEVELS = 64;

export function withShallowInput(item: Item): Item {
  const input = cutNesting(item.tool?.input, MAX_INPUT_LEVELS);
  return item.tool && input !== item.tool.input ? { ...item, tool: { ...item.tool, input }, truncated: true } : item;
}

function storedItem(item: Item, mask: Mask, limit: number): Item {
  // Redaction comes first: a secret cut in half would no longer be recognised.
  const redacted = redactValue(withShallowInput(item), mask) as Item;
  if (redacted.kind !== "tool") return redacted;
  const text = shorten(redacted.text, limit);
  const tool = redacted.tool && { ...redacted.tool, input: shortenInput(redacted.tool.input, limit) };
  return text === redacted.text && tool?.input === redacted.tool?.input
    ? redacted
    : { ...redacted, text, tool, truncated: true };
}

function storedSubAgent({ items, ...facts }: SubAgentLog, mask: Mask, limit: number): SubAgentLog {
  return { ...(redactValue(facts, mask) as typeof facts), items: items.map((item) => storedItem(item, mask, limit)) };
}

/** The conversation as it may be stored. */
export function redactConversation(conversation: Conversation, mask: Mask, toolTextLimit: number): Conversation {
  const { items, subAgents, native, attachments, error } = conversation;
  return {
    ...conversation,
    items: items.map((item) => storedItem(item, mask, toolTextLimit)),
    subAgents: subAgents?.map((log) => storedSubAgent(log, mask, toolTextLimit)),
    native: native.map((row) => redactSigned(row, mask)),
    attachments: attachments.map(({ name, content }) => ({
      name,
      content: isText(content) ? Buffer.from(redactText(content.toString(), mask)) : content,
    })),
    error: error && { ...error, message: redactText(error.message, mask) },
  };
}
