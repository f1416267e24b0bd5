import type { LanguageModelV3FilePart, LanguageModelV3TextPart } from "@ai-sdk/provider";
import { isBinary } from "../../../git/base/text";

const SHOWN_AS_FILE = /^(?:image\/(?:png|jpeg|gif|webp)|application\/pdf)$/;

export function attachmentPart(
  filename: string,
  mime: string,
  content: Buffer | undefined,
): LanguageModelV3TextPart | LanguageModelV3FilePart {
  if (content && SHOWN_AS_FILE.test(mime)) return { type: "file", mediaType: mime, filename, data: content };
  if (content && !isBinary(content)) return { type: "text", text: `Attached file ${filename}:\n${content}` };
  return { type: "text", text: `[The attachment ${filename} (${mime}) cannot be shown.]` };
}
