/**
 * Agents log images and documents as base64 inside their rows. An adapter "detaches" each one: the bytes go to
 * `attachments/` in the turn's commit, where git stores them once, and the row keeps only the name.
 */
import type { Attachment } from "../../model/attachment";
import type { Item } from "../../model/transcript";

export interface DetachedFile extends Attachment {
  mime: string;
}

/** Names the file by its content and type, as in `2cf24dba5fb0a30e.png`. Stored rows refer to it by that name. */
export function attachmentOf(mime: string, base64: string): DetachedFile {
  const content = Buffer.from(base64, "base64");
  const hash = Bun.CryptoHasher.hash("sha256", content, "hex").slice(0, 16);
  const extension = /\/([a-z0-9]{1,8})$/.exec(mime)?.[1] ?? "bin";
  return { name: `${hash}.${extension}`, mime, content };
}

/** The `attachments` field, to spread into an item. An item without files has no such field. */
export function attachmentsField(files: readonly DetachedFile[]): Pick<Item, "attachments"> {
  if (files.length === 0) return {};
  return { attachments: files.map(({ name, mime, content }) => ({ name, mime, bytes: content.length })) };
}
