/**
 * Claude Code logs all that it adds to a conversation as `attachment` rows. Those about the work are stored with their
 * turn. The rest are its set-up, such as its prompts, its tools and the user's own instructions, and stay out of history.
 */
import type { Attachment } from "../../model/attachment";
import type { Quoting } from "../../model/conversation";
import { attachmentOf } from "../shared/attachments";
import { type Fields, fieldsOf, listOf, stringOf } from "../shared/fields";
import type { Row } from "./rows";

/** Tells of a file that was read before a compaction. */
export const COMPACTED_FILE = "compact_file_reference";

const STORED_TYPES = new Set<unknown>([
  // What the user mentioned with `@`, or had open in an editor
  ...["file", "already_read_file", "directory", "pdf_reference", "mcp_resource", "agent_mention"],
  ...["selected_lines_in_ide", "opened_file_in_ide"],
  // What came of the model's calls
  ...["edited_text_file", "nested_memory", "diagnostics"],
  // What a compaction carries over
  ...[COMPACTED_FILE, "plan_file_reference", "invoked_skills"],
  // What the user's hooks told the model
  ...["hook_additional_context", "hook_blocking_error"],
]);

/** Whether an `attachment` is about the work. What a prompt's hook prints reaches the model, unlike other hooks' output. */
export function isContext(attachment: unknown): boolean {
  const { type, hookEvent, content } = fieldsOf(attachment);
  return STORED_TYPES.has(type) || (type === "hook_success" && hookEvent === "UserPromptSubmit" && Boolean(content));
}

/** Our own briefing is not stored: it may speak of undone turns or other sessions, and a resume gets a fresh one. */
function isBriefing(text: unknown): boolean {
  return typeof text === "string" && text.includes("<mendcode-");
}

export function holdsBriefing({ attachment }: Row): boolean {
  return attachment?.type === "hook_additional_context" && listOf(attachment.content).some(isBriefing);
}

/** The absolute path of the file that a row quotes. */
export function quotedFileOf({ attachment }: Row): string | undefined {
  return stringOf(attachment?.filename ?? attachment?.path ?? attachment?.planFilePath);
}

function withFile(attachment: Fields, file: Fields): Fields {
  return { ...attachment, content: { ...fieldsOf(attachment.content), file } };
}

/** The row as it is stored, if it is. A mentioned image or PDF is added to `files`. */
export function storedContext(row: Row, files: Attachment[]): (Row & Quoting) | undefined {
  const { attachment } = row;
  if (!attachment || !isContext(attachment)) return undefined;
  if (holdsBriefing(row)) {
    const content = listOf(attachment.content).filter((text) => !isBriefing(text));
    return content.length > 0 ? { ...row, attachment: { ...attachment, content } } : undefined;
  }
  const quotedFile = quotedFileOf(row);
  const { base64, ...file } = fieldsOf(fieldsOf(attachment.content).file);
  if (typeof base64 !== "string") return { ...row, quotedFile };
  // Only an image says its type.
  const { name, content } = attachmentOf(stringOf(file.type) ?? "application/pdf", base64);
  files.push({ name, content });
  return { ...row, quotedFile, attachment: withFile(attachment, { ...file, storedAs: name }) };
}

/** The reverse of `storedContext`. Undefined if the row's image or PDF is no longer stored. */
export function restoredContext(attachment: Fields, read: (name: string) => Buffer | undefined): Fields | undefined {
  const { storedAs, ...file } = fieldsOf(fieldsOf(attachment.content).file);
  if (typeof storedAs !== "string") return attachment;
  const base64 = read(storedAs)?.toString("base64");
  return base64 === undefined ? undefined : withFile(attachment, { ...file, base64 });
}
