/**
 * Claude Code logs all that it adds to a conversation as `attachment` rows. Those about the work are stored with their
 * turn. The rest are its set-up, such as its prompts, its tools and the user's own instructions, and stay out of history.
 */

import { type Fields, fieldsOf, listOf, stringOf } from "../shared/fields";
import type { Part, RowFile } from "../shared/reader/reader";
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

/** A mentioned image or PDF. If that is no longer stored, its row is left with no `attachment`. */
function filesIn(row: Row): RowFile[] {
  const content = fieldsOf(row.attachment?.content);
  const { base64, storedAs, ...file } = fieldsOf(content.file);
  const become = (more: Fields) => Object.assign(content, { file: { ...file, ...more } });
  // Only an image says its type.
  const mime = stringOf(file.type) ?? "application/pdf";
  if (typeof base64 === "string") return [{ mime, base64, detach: (name) => become({ storedAs: name }) }];
  const attach = (data: string | undefined) => {
    if (data === undefined) row.attachment = undefined;
    else become({ base64: data });
  };
  return typeof storedAs === "string" ? [{ name: storedAs, attach }] : [];
}

export function partsOfContext(row: Row): Part[] {
  const { attachment } = row;
  if (!attachment || !isContext(attachment)) return [];
  if (!holdsBriefing(row)) return [{ kind: "context", files: filesIn(row) }];
  const content = listOf(attachment.content).filter((text) => !isBriefing(text));
  return [{ kind: "briefing", remove: content.length > 0 ? () => Object.assign(attachment, { content }) : undefined }];
}
