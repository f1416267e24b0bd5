import type { LanguageModelV3FilePart, LanguageModelV3TextPart } from "@ai-sdk/provider";
import { isBinary } from "../../../git/base/text";
import { readCommit } from "../../../git/objects/commit";
import type { ObjectStore } from "../../../git/objects/store";
import { TreeReader } from "../../../git/objects/tree";
import type { TurnRecord } from "../../model/state";
import { givenName } from "../../store/attachments";

const SHOWN_AS_FILE = /^(?:image\/(?:png|jpeg|gif|webp)|application\/pdf)$/;

export function storedAttachment(objects: ObjectStore, { spans }: TurnRecord, name: string): Buffer | undefined {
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
  const filename = givenName(name);
  if (content && SHOWN_AS_FILE.test(mime)) return { type: "file", mediaType: mime, filename, data: content };
  if (content && !isBinary(content)) return { type: "text", text: `Attached file ${filename}:\n${content}` };
  return { type: "text", text: `[The attachment ${filename} (${mime}) cannot be shown.]` };
}
