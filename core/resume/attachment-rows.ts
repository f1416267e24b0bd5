/** Makes the change to an attachment in an agent's stored rows too, since a resume uses those and not our items. */
import { attachmentOf } from "../agents/shared/attachments";
import { distinctRows, OpenRow, parseAll } from "../agents/shared/reader/open-row";
import { filesOf, isContent } from "../agents/shared/reader/parts";
import type { ContentPart, Part, PromptPart, Reader, RowFile } from "../agents/shared/reader/reader";
import { type Item, type ItemAttachment, storageKey } from "../model/transcript";
import { TEXT } from "../store/attachments";

export interface AttachmentChange {
  item: Item;
  file: ItemAttachment;
  /** Its content, if that is still stored. */
  content: Buffer | undefined;
  /** Without one, it is removed. */
  newName?: string;
}

/** Every stored name begins with this many digits of its content's hash. */
const HASH_LENGTH = 16;
/** No stored file has this name. */
const REMOVED = "removed";

/** One copy of a message in the rows: its part, and the context that the agent added to a prompt. */
interface Copy {
  part: Part;
  isForModel: boolean;
  files: RowFile[];
}

function wholeText({ text }: PromptPart): string {
  return text.before + text.typed + text.after;
}

function standsFor(part: ContentPart, item: Item): boolean {
  if (part.kind !== "prompt") return part.id === item.itemId;
  return item.kind === "user_message" && wholeText(part).includes(item.text.trim());
}

/** The context in a prompt's own row, and in the rows right after it that hold nothing else. */
function contextAt(rows: readonly Part[][], position: number): Part[] {
  const isContext = ({ kind }: Part) => kind === "context";
  const end = rows.findIndex((parts, at) => at > position && !parts.every(isContext));
  return rows
    .slice(position, end < 0 ? undefined : end)
    .flat()
    .filter(isContext);
}

function copiesOf(rows: readonly Part[][], item: Item): Copy[] {
  return rows.flatMap((parts, position) =>
    parts
      .filter(isContent)
      .filter((part) => standsFor(part, item))
      .map((part) => {
        const holders = [part, ...(part.kind === "prompt" ? contextAt(rows, position) : [])];
        const files = holders.flatMap(filesOf);
        return { part, isForModel: part.only !== "screen", files };
      }),
  );
}

/** A stored row may hold a file's name, or its whole content. */
function nameOf(file: RowFile): string {
  return "name" in file ? file.name : attachmentOf(file.mime, file.base64).name;
}

/** By its hash. An agent may have scaled an image that `send` gave it, which is then known by its place. */
function fileIn({ files }: Copy, { item, file }: AttachmentChange): RowFile | undefined {
  const hash = storageKey(file).slice(0, HASH_LENGTH);
  const siblings = item.attachments?.filter(({ mime }) => mime !== TEXT) ?? [];
  const placed = siblings.length === files.length ? files[siblings.indexOf(file)] : undefined;
  return [...(placed ? [placed] : []), ...files].find((it) => nameOf(it).startsWith(hash)) ?? placed;
}

/** `send` pastes a text file into the prompt. This gives that prompt's text after the change. */
function withPastedChanged(text: string, { file, content, newName }: AttachmentChange): string | undefined {
  const opening = "\n\n<attachment name=";
  const body = `>\n${content?.toString().trimEnd()}\n</attachment>`;
  const named = text.indexOf(opening + JSON.stringify(file.name) + body);
  // Release 0.1.0 did not keep a name with spaces or accents as it was, so there the content has to decide.
  const start = named >= 0 || !text.includes(body) ? named : text.lastIndexOf(opening, text.indexOf(body));
  if (!content || start < 0) return undefined;
  const replacement = newName === undefined ? "" : opening + JSON.stringify(newName) + body;
  return text.slice(0, start) + replacement + text.slice(text.indexOf(body, start) + body.length);
}

/** The function that makes the change in this copy. Undefined if the copy does not hold the attachment. */
function changeIn(copy: Copy, change: AttachmentChange): (() => void) | undefined {
  const prompt = copy.part.kind === "prompt" ? copy.part : undefined;
  const pasted = prompt?.write && withPastedChanged(wholeText(prompt), change);
  if (pasted !== undefined) return () => prompt?.write?.(pasted);
  const file = fileIn(copy, change);
  if (!file) return undefined;
  return () => {
    // A resume leaves out a file whose name it cannot find.
    if ("detach" in file) file.detach(REMOVED);
    else file.attach(undefined);
    // That may leave a remark among the prompt's words, which would then no longer match its item.
    if (prompt?.text.typed) prompt.write?.(wholeText(prompt));
  };
}

/** Undefined if it is not certain where the rows hold the attachment. */
export function withAttachmentChanged<Row>(
  reader: Reader<Row>,
  stored: readonly unknown[],
  change: AttachmentChange,
): unknown[] | undefined {
  // The rows know an image or a PDF only by its hash.
  if (change.newName !== undefined && change.file.mime !== TEXT) return [...stored];
  const rows = distinctRows(reader, parseAll(reader, stored)).map((row) => new OpenRow(reader, row));
  const parts = rows.map((row) => row.parts);
  const found = copiesOf(parts, change.item).flatMap((copy) => {
    const apply = changeIn(copy, change);
    return apply ? { ...copy, apply } : [];
  });
  if (found.filter(({ isForModel }) => isForModel).length !== 1) return undefined;
  for (const { apply } of found) apply();
  return rows.flatMap((row) => row.remains());
}
