import { readFileSync, statSync } from "node:fs";
import { basename, resolve } from "../../git/platform/paths";
import { UserError } from "../base/errors";
import { isText } from "../base/text";
import type { UserMessage } from "../model/messages";
import type { Item, ItemAttachment } from "../model/transcript";

export type Attached = UserMessage["attachments"][number];

const MAX_MIB = 20;
export const TEXT = "text/plain";

/** By content, since a model's API refuses an image whose type is not what it is said to be. */
const SIGNATURES: [RegExp, string][] = [
  [/^\x89PNG/, "image/png"],
  [/^\xff\xd8\xff/, "image/jpeg"],
  [/^GIF8[79]a/, "image/gif"],
  [/^RIFF.{4}WEBP/s, "image/webp"],
  [/^%PDF-/, "application/pdf"],
];

export function readFileToAttach(cwd: string, file: string): Attached {
  const path = resolve(cwd, file);
  const stat = statSync(path, { throwIfNoEntry: false });
  if (!stat?.isFile()) throw new UserError("not_found", `There is no file ${file} to attach.`, "Check the path.");
  const instead = "Name its path in the prompt instead, for the agent to read.";
  if (stat.size > MAX_MIB << 20) throw new UserError("too_large", `${file} is over ${MAX_MIB} MiB.`, instead);
  const content = readFileSync(path);
  const start = content.toString("latin1", 0, 12);
  const mime = SIGNATURES.find(([signature]) => signature.test(start))?.[1] ?? (isText(content) ? TEXT : undefined);
  if (!mime) throw new UserError("invalid_input", `${file} is not text, an image or a PDF.`, instead);
  return { name: basename(path), mime, content };
}

/** Safe in a tree and on a command line, and different for files that only share a name. */
export function storedName({ name, content }: Attached): string {
  const hash = Bun.CryptoHasher.hash("sha256", content, "hex").slice(0, 16);
  return `${hash}-${name.replace(/[^\w.-]+/g, "_").slice(-60)}`;
}

export function givenName(stored: string): string {
  return stored.replace(/^[0-9a-f]{16}-/, "");
}

/** The `attachments` field of a message's item. A message without files has no such field. */
export function listAttached(files: readonly Attached[]): Pick<Item, "attachments"> {
  if (files.length === 0) return {};
  return {
    attachments: files.map((file) => ({
      name: file.name,
      mime: file.mime,
      bytes: file.content.length,
      storedAs: storedName(file),
    })),
  };
}

/** Release 0.1.0 kept only an attachment's stored name, of which the file's own is the end. */
export function ownName({ name, storedAs }: ItemAttachment): string {
  return storedAs === undefined ? givenName(name) : name;
}
