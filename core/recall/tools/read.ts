import * as z from "zod/mini";
import { UserError } from "../../base/errors";
import type { Journal } from "../../store/journal";
import { type ShownMessage, shownMessages } from "../messages";
import { isShown, shownTitle, shownTurns, timeOf } from "../shown";
import { NUMBER, OFFSET, option, recallTool, SESSION } from "./tool";

const PAGE = 10;
const PREVIEW_LENGTH = 2000;
const SINGLE_LENGTH = 16_000;

/** A turn's number, and a position in that turn from 1 up. */
const MESSAGE_ID = z.string().check(z.regex(/^\d{1,9}\.\d{1,9}$/));

/** Items have no time of their own. A turn's prompt gets the time at which the turn began, and the rest get its end. */
function shown({ turn, position, role, tool, status, text, attachments }: ShownMessage, length: number, offset = 0) {
  const characters = Array.from(tool ? `${JSON.stringify(tool.input ?? {})}\n${text}` : text);
  const isCut = characters.length > offset + length;
  return {
    id: `${turn.number}.${position}`,
    role,
    tool: tool?.name,
    status: status === "completed" ? undefined : status,
    at: timeOf(position === 1 ? turn.at : turn.endedAt),
    text: characters.slice(offset, offset + length).join(""),
    attachments: attachments?.map(({ name }) => name),
    ...(isCut && { length: characters.length, nextOffset: offset + length }),
  };
}

function partsOf(id: string): [turn: number, position: number] {
  const [turn = 0, position = 0] = id.split(".").map(Number);
  return [turn, position];
}

/** The messages before a given one, newest first. Its turn may have been undone since the cursor was given out. */
function* messagesBefore(journal: Journal, [number, position]: [number, number]): Generator<ShownMessage> {
  for (const turn of shownTurns(journal, isShown(journal.turn(number)) ? number : undefined)) {
    if (turn.number > number) continue;
    yield* shownMessages(journal, turn)
      .filter((message) => turn.number < number || message.position < position)
      .reverse();
  }
}

function readOne(journal: Journal, id: string, offset: number | undefined) {
  const [number, position] = partsOf(id);
  const turn = journal.turn(number);
  const message = isShown(turn) ? shownMessages(journal, turn)[position - 1] : undefined;
  if (message) return shown(message, SINGLE_LENGTH, offset);
  throw new UserError(
    "not_found",
    `Session ${journal.id} has no message ${id}.`,
    "Take an id from a page of messages.",
  );
}

export const readSession = recallTool({
  name: "read_session",
  description:
    `Read a session's finished turns, newest first, ${PAGE} messages a page, each cut at ${PREVIEW_LENGTH} characters. ` +
    `With "message", read that one alone, up to ${SINGLE_LENGTH} characters at a time.`,
  input: z.object({
    session: SESSION,
    cursor: option(MESSAGE_ID, "The nextCursor of an earlier page"),
    turn: option(NUMBER, "Start at the end of this turn, such as one that a search found"),
    tools: option(z.boolean(), "Include tool calls, each as its input and then its output"),
    message: option(MESSAGE_ID, "A message's id, such as 3.2"),
    offset: OFFSET,
  }),
  run({ session, cursor, turn = Number.MAX_SAFE_INTEGER, tools, message, offset }, access) {
    const journal = access.readable(session);
    if (message) return { session: journal.id, message: readOne(journal, message, offset) };
    const found = messagesBefore(journal, cursor ? partsOf(cursor) : [turn, Number.POSITIVE_INFINITY])
      .filter(({ role }) => tools || role !== "tool")
      .take(PAGE + 1)
      .toArray();
    const messages = found.slice(0, PAGE).map((it) => shown(it, PREVIEW_LENGTH));
    const nextCursor = found.length > PAGE ? messages.at(-1)?.id : undefined;
    return { session: journal.id, title: shownTitle(journal), messages, nextCursor };
  },
});
