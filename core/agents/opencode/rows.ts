import type { Attachment } from "../../model/attachment";
import { attachmentOf, type DetachedFile } from "../shared/attachments";
import { isForTheScreen, type Message, type Part } from "./messages";

const STORED_URL = "attachment:";
/**
 * Parts that are not stored. They name snapshots in opencode's own store, and files by absolute path, which opencode's
 * undo would write to.
 */
const BOOKKEEPING = new Set(["patch", "snapshot", "step-finish", "retry"]);

type File = Pick<Part, "id" | "type" | "mime" | "url">;

/** The content of a file that is held in a `data:` URL. */
export function embeddedFile({ url, mime = "" }: File): DetachedFile | undefined {
  const start = /^data:[^,]*;base64,/.exec(url ?? "")?.[0];
  if (!url || !start) return undefined;
  return attachmentOf(mime, url.slice(start.length));
}

function storedPart(part: Part, attachments: Attachment[]): Part {
  const detach = <T extends File>(file: T): T => {
    const attachment = embeddedFile(file);
    if (attachment) attachments.push(attachment);
    return attachment ? { ...file, url: STORED_URL + attachment.name } : file;
  };
  const { state, metadata } = part;
  // The metadata holds the provider's signature. Stored under the name `signature`, redaction keeps it whole, or drops
  // the part if the signed text has to change.
  if (part.type === "reasoning" && metadata)
    return { ...part, metadata: undefined, signature: JSON.stringify(metadata) };
  if (!state) return { ...detach(part), snapshot: undefined };
  // The other details of a result repeat whole files, and the model never sees them.
  const { output, exit, interrupted } = state.metadata ?? {};
  const details = { metadata: { output, exit, interrupted }, attachments: state.attachments?.map(detach) };
  return { ...part, state: { ...state, ...details } };
}

/** Undefined for a message that the model never sees. Its files are added to `attachments`. */
export function toRow({ info, parts }: Message, attachments: Attachment[]): Message | undefined {
  const kept = parts.filter(
    (part) => !BOOKKEEPING.has(part.type) && !isForTheScreen(part) && part.metadata?.mendcode !== "context",
  );
  if (info.role === "user" && kept.length === 0) return undefined;
  // A prompt's `summary` holds the turn's diffs. A failure's other fields hold the provider's headers.
  const summary = info.role === "user" ? undefined : info.summary;
  const error = info.error && { ...info.error, data: { ...info.error.data, responseHeaders: undefined } };
  return {
    info: { ...info, summary, error, system: undefined },
    parts: kept.map((part) => storedPart(part, attachments)),
  };
}

/** The reverse of `toRow`. A file that is no longer stored is left out. */
export function fromRow({ info, parts }: Message, read: (name: string) => Buffer | undefined): Message {
  const attach = <T extends File>(file: T): T[] => {
    if (!file.url?.startsWith(STORED_URL)) return [file];
    const content = read(file.url.slice(STORED_URL.length));
    return content ? [{ ...file, url: `data:${file.mime};base64,${content.toString("base64")}` }] : [];
  };
  return {
    info,
    parts: parts.flatMap(attach).map(({ signature, ...part }): Part => {
      if (typeof signature === "string") return { ...part, metadata: JSON.parse(signature) };
      const { state } = part;
      return state ? { ...part, state: { ...state, attachments: state.attachments?.flatMap(attach) } } : part;
    }),
  };
}
