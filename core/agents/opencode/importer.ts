import * as z from "zod/mini";
import { compareText } from "../../../git/paths";
import type { Importer, SourceTurn } from "../../transfer/import/importer";
import { documentOf, timeOf } from "../../transfer/import/rows";
import { isFields } from "../../transfer/import/source";
import { conversationFrom } from "./conversation";
import { type Message, type Part, schemas, stemOf, typedText } from "./messages";

const SPOKEN_PARTS = new Set(["text", "reasoning", "tool", "file", "subtask", "compaction"]);

function exportSchema() {
  const text = z.nullish(z.string());
  const revert = z.nullish(z.object({ messageID: text }));
  const info = z.object({ id: z.string(), title: text, directory: text, time: z.optional(z.unknown()), revert });
  const hasRole = z.refine<Message>(({ info }) => /^(?:user|assistant)$/.test(info.role), { path: ["info", "role"] });
  return z.object({ info, messages: z.array(schemas().message.check(hasRole)) });
}

const timeIn = (time: unknown, moment: "created" | "completed") => (isFields(time) ? time[moment] : undefined);

/** Ids start with their time, but that wraps around every two years or so. */
function inOrder(messages: readonly Message[]): Message[] {
  const created = ({ info }: Message) => timeOf(timeIn(info.time, "created")) ?? Number.NaN;
  return [...new Map(messages.map((message) => [message.info.id, message])).values()]
    .sort((a, b) => created(a) - created(b) || 0)
    .map(({ info, parts }) => ({ info, parts: parts.toSorted((a, b) => compareText(a.id, b.id)) }));
}

function isPrompt({ info, parts }: Message): boolean {
  return info.role === "user" && (typedText(parts, false) !== "" || parts.some(({ type }) => type === "file"));
}

function turnOf(prompt: Message, messages: readonly Message[]): SourceTurn {
  const key = stemOf(prompt.info.id);
  const isLinked = ({ type, url }: Part) => type === "file" && !url?.startsWith("data:");
  const read = () => [
    {
      // An export does not say how opencode was started, but only `opencode run` quotes a whole prompt.
      conversation: conversationFrom(messages, { isHeadless: true }),
      at: timeIn(prompt.info.time, "created"),
      endedAt: timeIn(messages.at(-1)?.info.time, "completed"),
      lostAttachments: messages.flatMap(({ parts }) => parts.filter(isLinked)).length,
    },
  ];
  return { key: prompt.info.id, promptId: key, read };
}

export const importer: Importer = {
  name: "opencode",
  recognises: ({ info, messages }) => isFields(info) && messages !== undefined,

  read(source) {
    const { info, messages: listed } = documentOf(source, exportSchema());
    const messages = inOrder(listed);
    // What a revert has taken back stays in the session until the next prompt.
    const cut = messages.findIndex((message) => message.info.id === info.revert?.messageID);
    const reverted = cut < 0 ? [] : messages.splice(cut);
    const starts = messages.flatMap((message, index) => (isPrompt(message) ? [{ message, index }] : []));
    return {
      id: info.id,
      title: info.title?.replace(/^New session - \d{4}-.*/, "") || undefined,
      directory: info.directory ?? undefined,
      startedAt: timeIn(info.time, "created"),
      turns: starts.map(({ message, index }, position) =>
        turnOf(message, messages.slice(position === 0 ? 0 : index, starts[position + 1]?.index)),
      ),
      abandoned: reverted.filter(isPrompt).map((message) => message.info.id),
      otherRows: messages.flatMap(({ parts }) => parts).filter(({ type }) => !SPOKEN_PARTS.has(type)).length,
      duplicateRows: listed.length - messages.length - reverted.length,
    };
  },

  find: async (surroundings) => (await import("./database")).findConversations(surroundings),
};
