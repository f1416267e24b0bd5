import { compareText } from "../../../git/base/paths";
import * as is from "../../../git/base/schema";
import { isFields } from "../../../git/base/schema";
import type { SubAgentReader } from "../../model/sub-agents";
import { entriesOf, frameOf } from "../shared/logs/document";
import type { Importer, SourceLog, SourceTurn } from "../shared/logs/importer";
import { timeOf } from "../shared/logs/rows";
import type { Source } from "../shared/logs/source";
import { startsTurn } from "../shared/reader/parts";
import { conversationFrom } from "./conversation";
import { type Block, type Message, schemas, stemOf } from "./messages";
import { reader } from "./reader";
import { childrenSchema, subAgentsIn } from "./sub-agents";
import type { Variant } from "./variant";

const CONVERSATION_PARTS = new Set(["text", "reasoning", "tool", "file", "subtask", "compaction"]);

/** What is kept of a message until its turn is read. */
interface MessageRef {
  id: string;
  line: number;
  created: number;
  isPrompt: boolean;
  otherParts: number;
  reread(): Message;
}

function frameSchema() {
  const text = is.nullish(is.string());
  const revert = is.nullish(is.object({ messageID: text }));
  const info = is.object({ id: is.string(), title: text, directory: text, time: is.optional(is.unknown()), revert });
  return is.object({ info, messages: is.array(is.unknown()), children: childrenSchema() });
}

const timeIn = (time: unknown, moment: "created" | "completed") => (isFields(time) ? time[moment] : undefined);

function listedIn(source: Source): MessageRef[] {
  const { info, parts } = schemas().message.shape;
  const CheckedMessage = is.object({
    info: is.looseObject({ ...info.shape, role: is.oneOf(["user", "assistant"]) }),
    parts,
  });
  return Array.from(entriesOf(source, "messages", CheckedMessage), ({ entry, position, reread }) => ({
    id: entry.info.id,
    line: position.line,
    created: timeOf(timeIn(entry.info.time, "created")) ?? Number.NaN,
    isPrompt: isPrompt(entry),
    otherParts: entry.parts.filter(({ type }) => !CONVERSATION_PARTS.has(type)).length,
    reread,
  }));
}

/**
 * Sorts by the time of creation, and keeps the last copy of a repeated id. Ids would not do for sorting: the time in
 * them wraps around every two years or so.
 */
function inOrder(refs: readonly MessageRef[]): MessageRef[] {
  return [...new Map(refs.map((ref) => [ref.id, ref])).values()].sort((a, b) => a.created - b.created || 0);
}

function isLinkedFile({ type, url }: Block): boolean {
  return type === "file" && !url?.startsWith("data:");
}

function isPrompt(message: Message): boolean {
  return reader.partsOf(message).some(startsTurn) || (message.info.role === "user" && message.parts.some(isLinkedFile));
}

function turnOf(prompt: MessageRef, refs: readonly MessageRef[], readSubAgents: SubAgentReader): SourceTurn {
  const read = () => {
    const messages = refs.map(({ reread }) => reread());
    for (const { parts } of messages) parts.sort((a, b) => compareText(a.id, b.id));
    const lostAttachments = messages.flatMap(({ parts }) => parts.filter(isLinkedFile)).length;
    const stretch = {
      // An export does not say how opencode was started, but only `opencode run` quotes a whole prompt.
      conversation: { ...conversationFrom(messages, { isHeadless: true }), readSubAgents },
      at: timeIn(messages[refs.indexOf(prompt)]?.info.time, "created"),
      endedAt: timeIn(messages.at(-1)?.info.time, "completed"),
      lostAttachments,
    };
    return [stretch];
  };
  return { key: prompt.id, promptId: stemOf(prompt.id), line: prompt.line, read };
}

function readExport(source: Source): SourceLog {
  const { info, children = [] } = frameOf(source, frameSchema());
  const readSubAgents: SubAgentReader = (clues) => subAgentsIn(children, clues);
  const listed = listedIn(source);
  const messages = inOrder(listed);
  // The messages that opencode's own undo (its "revert") has taken back stay in the session until the next prompt.
  const cut = messages.findIndex(({ id }) => id === info.revert?.messageID);
  const reverted = cut < 0 ? [] : messages.splice(cut);
  const starts = messages.flatMap((message, index) => (message.isPrompt ? [{ message, index }] : []));
  return {
    id: info.id,
    title: info.title?.replace(/^New session - \d{4}-.*/, "") || undefined,
    directory: info.directory ?? undefined,
    startedAt: timeIn(info.time, "created"),
    turns: starts.map(({ message, index }, position) =>
      turnOf(message, messages.slice(position === 0 ? 0 : index, starts[position + 1]?.index), readSubAgents),
    ),
    abandoned: reverted.flatMap(({ id, isPrompt }) => (isPrompt ? [id] : [])),
    forgetsAbandoned: true,
    rowId: (row) => schemas().message.safeParse(row).data?.info.id,
    otherRows: messages.reduce((sum, { otherParts }) => sum + otherParts, 0),
    duplicateRows: listed.length - messages.length - reverted.length,
  };
}

export function importerOf(variant: Variant): Importer {
  return {
    name: variant.name,
    recognises: ({ info, messages }) => isFields(info) && messages !== undefined && variant.mayHaveExported(info),
    read: readExport,
    find: async (search) => (await import("./database")).findConversations(variant, search),
  };
}
