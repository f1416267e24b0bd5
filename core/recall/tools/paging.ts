/** Reading a conversation in pages, newest first, whether it is a session's or an agent's log. */
import * as z from "zod/mini";
import { UserError } from "../../base/errors";
import type { ShownItem } from "../messages";
import { NUMBER, OFFSET, option } from "./tool";

const PAGE = 10;
const PREVIEW_LENGTH = 2000;
const SINGLE_LENGTH = 16_000;

/** A turn's number, and a position in that turn from 1 up. */
const MESSAGE_ID = z.string().check(z.regex(/^\d{1,9}\.\d{1,9}$/));

export const PAGING_IN_WORDS =
  `newest first, ${PAGE} messages a page, each cut at ${PREVIEW_LENGTH} characters. ` +
  `With "message", read that one alone, up to ${SINGLE_LENGTH} characters at a time.`;

export const PAGING = {
  cursor: option(MESSAGE_ID, "The nextCursor of an earlier page"),
  turn: option(NUMBER, "Start at the end of this turn, such as one that a search found"),
  tools: option(z.boolean(), "Include tool calls, each as its input and then its output"),
  message: option(MESSAGE_ID, "A message's id, such as 3.2"),
  offset: OFFSET,
};
type Paging = z.infer<z.ZodMiniObject<typeof PAGING>>;

export interface PagedMessage extends ShownItem {
  turn: number;
  /** In its turn, from 1 up. */
  position: number;
  at?: string;
}

export interface Paged {
  /** For errors, such as "Session 3fa9c1". */
  name: string;
  /** The numbers of the turns that may be shown, from `newest` down. That one need not be among them. */
  turnsFrom(newest: number): Iterable<number>;
  /** Empty for a turn that may not be shown. */
  messagesOf(turn: number): PagedMessage[];
}

function shown(
  { turn, position, at, role, tool, status, text, attachments }: PagedMessage,
  length: number,
  offset = 0,
) {
  const characters = Array.from(tool ? `${JSON.stringify(tool.input ?? {})}\n${text}` : text);
  const isCut = characters.length > offset + length;
  return {
    id: `${turn}.${position}`,
    role,
    tool: tool?.name,
    status: status === "completed" ? undefined : status,
    at,
    text: characters.slice(offset, offset + length).join(""),
    attachments,
    ...(isCut && { length: characters.length, nextOffset: offset + length }),
  };
}

function partsOf(id: string): [turn: number, position: number] {
  const [turn = 0, position = 0] = id.split(".").map(Number);
  return [turn, position];
}

/** The messages before a given one, newest first. */
function* messagesBefore(paged: Paged, [number, position]: [number, number]): Generator<PagedMessage> {
  for (const turn of paged.turnsFrom(number)) {
    yield* paged
      .messagesOf(turn)
      .filter((message) => turn < number || message.position < position)
      .reverse();
  }
}

function readOne({ name, messagesOf }: Paged, id: string, offset: number | undefined): object {
  const [number, position] = partsOf(id);
  const message = messagesOf(number)[position - 1];
  if (message) return shown(message, SINGLE_LENGTH, offset);
  throw new UserError("not_found", `${name} has no message ${id}.`, "Take an id from a page of messages.");
}

export function readPage(
  paged: Paged,
  { cursor, turn = Number.MAX_SAFE_INTEGER, tools, message, offset }: Paging,
): { message: object } | { messages: object[]; nextCursor?: string } {
  if (message) return { message: readOne(paged, message, offset) };
  const found = messagesBefore(paged, cursor ? partsOf(cursor) : [turn, Number.POSITIVE_INFINITY])
    .filter(({ role }) => tools || role !== "tool")
    .take(PAGE + 1)
    .toArray();
  const messages = found.slice(0, PAGE).map((it) => shown(it, PREVIEW_LENGTH));
  return { messages, nextCursor: found.length > PAGE ? messages.at(-1)?.id : undefined };
}
