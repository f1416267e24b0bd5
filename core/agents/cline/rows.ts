/** Cline's messages, which are much like those of Anthropic's API. */
import * as is from "../../../git/base/schema";
import { fieldsOf, listOf, stringOf } from "../shared/fields";
import { ourCommand } from "../shared/our-command";
import { type SplitPrompt, splitAt, unwrapped } from "../shared/typed-text";
import { compactionOf, readDocument } from "./files";

/** Encloses what our plugin shows the user as if it were a prompt. The end is invisible, so that nobody types it. */
export const REMARK = { start: "mendcode: ", end: "\u2063" };

/** Starts the prompt with which Cline makes itself go on, once a teammate has finished. */
export const TEAM_NEWS = "System-delivered teammate async run updates:";

/** The `role` of the row that we make of a compaction. */
export const COMPACTION = "compaction";

const text = is.optional(is.string());
const Block = is.looseObject({ type: is.string(), text, thinking: text, id: text, name: text, tool_use_id: text });
export type Block = is.Infer<typeof Block>;

export const Row = is.looseObject({
  id: is.nonEmpty(),
  role: is.oneOf(["user", "assistant", COMPACTION]),
  content: is.array(Block),
});
export type Row = is.Infer<typeof Row>;

/** Cline also reads a message whose content is one text. */
export function checkRow(value: unknown): is.Parsed<Row> {
  const { content } = fieldsOf(value);
  const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content;
  return Row.safeParse({ ...fieldsOf(value), content: blocks });
}

export function rowsIn(messages: unknown): Row[] {
  return listOf(messages).flatMap((message) => checkRow(message).data ?? []);
}

export function textOf({ content }: Row): string {
  return content.find(({ type }) => type === "text")?.text ?? "";
}

const OPENING = /^<user_input\b[^>]*>(?:<mode_notice>.*?<\/mode_notice>)?/s;
const CLOSING = "</user_input>";

/** Cline wraps all that the user types. It does not wrap its reminders, or a sub-agent's task. */
export function isTyped(message: string): boolean {
  return OPENING.test(message) && message.endsWith(CLOSING);
}

export function splitPrompt(message: string): SplitPrompt {
  if (!isTyped(message)) return unwrapped(message);
  return splitAt(message, OPENING.exec(message)?.[0].length ?? 0, message.length - CLOSING.length);
}

/** One of our commands, or our answer to it. Cline logs these, though our plugin keeps them from the model. */
export function isOurs(row: Row): boolean {
  if (row.role !== "user" || !isTyped(textOf(row))) return false;
  const { typed } = splitPrompt(textOf(row));
  return (typed.startsWith(REMARK.start) && typed.endsWith(REMARK.end)) || ourCommand(typed) !== undefined;
}

/**
 * The conversation's latest compaction as a row, and the id of the message that it follows. Its `content` has an entry
 * for each message that the model is sent in place of all up to there: the id of one that was kept as it is, and
 * otherwise the message itself.
 */
export function compactionBeside(
  log: string,
  find: (id: unknown) => Row | undefined,
): { after: string; row: Row } | undefined {
  const { source_last_message_key: key, messages, updated_at: time } = readDocument(compactionOf(log));
  const after = stringOf(key)?.replace(/^id:/, "");
  if (!after || !find(after)) return undefined;
  const content = listOf(messages).map((message): Block => {
    const { id, content } = fieldsOf(message);
    const original = find(id);
    return original && Bun.deepEquals(original.content, content)
      ? { type: "kept", id: original.id }
      : { type: "written", message };
  });
  return { after, row: { id: `compaction:${time}`, role: COMPACTION, content } };
}
