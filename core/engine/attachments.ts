import type { LanguageModelV3FilePart, LanguageModelV3TextPart } from "@ai-sdk/provider";
import { readCommit } from "../../git/objects/commit";
import type { ObjectStore } from "../../git/objects/store";
import { TreeReader } from "../../git/objects/tree";
import { isBinary } from "../../git/text";
import type { Message } from "../drive/driver";
import type { TurnRecord } from "../model/state";
import { redactText } from "../secrets/redact";

type Attached = Message["attachments"][number];

const SHOWN_AS_FILE = /^(?:image\/(?:png|jpeg|gif|webp)|application\/pdf)$/;

/** Named by hash, with the end of its own name for the model to know it by. Text is redacted. */
export function storableAttachment({ name, mime, content }: Attached): Attached {
  const isText = !SHOWN_AS_FILE.test(mime) && !isBinary(content);
  const stored = isText ? Buffer.from(redactText(content.toString(), () => "‹secret›")) : content;
  const hash = Bun.CryptoHasher.hash("sha256", stored, "hex").slice(0, 16);
  return {
    name: `${hash}-${name.replace(/[^\w.-]+/g, "_").slice(-60)}`,
    mime: isText && !mime.startsWith("text/") ? "text/plain" : mime,
    content: stored,
  };
}

export function readAttachment(objects: ObjectStore, { spans }: TurnRecord, name: string): Buffer | undefined {
  const trees = new TreeReader(objects);
  for (const { commit } of spans) {
    const entry = trees.find(readCommit(objects, commit).tree, `attachments/${name}`);
    if (entry) return objects.read(entry.id, "blob");
  }
  return undefined;
}

export function attachmentPart(
  name: string,
  mime: string,
  content: Buffer | undefined,
): LanguageModelV3TextPart | LanguageModelV3FilePart {
  const filename = name.replace(/^[0-9a-f]{16}-/, "");
  if (content && SHOWN_AS_FILE.test(mime)) return { type: "file", mediaType: mime, filename, data: content };
  if (content && !isBinary(content)) return { type: "text", text: `Attached file ${filename}:\n${content}` };
  return { type: "text", text: `[The attachment ${filename} (${mime}) cannot be shown.]` };
}
