import { preview } from "../base/text";
import type { Item } from "./transcript";

/** What lists show of a turn. A prompt may be only an attachment, and a log may begin in the middle of a turn. */
export function previewOfTurn(prompt: string, items: readonly Item[]): string {
  const [attachment] = items.find(({ kind }) => kind === "user_message")?.attachments ?? [];
  const attached = attachment?.mime.startsWith("image/") ? "(image)" : "(attachment)";
  return preview(prompt) || (attachment ? attached : "(no prompt)");
}
