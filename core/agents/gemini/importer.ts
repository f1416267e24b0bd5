import * as z from "zod/mini";
import type { Importer, SourceTurn } from "../../transfer/import/importer";
import { inside, logFiles, peek } from "../../transfer/import/log-files";
import { documentOf, malformed, stringIn } from "../../transfer/import/rows";
import type { Fields, Source } from "../../transfer/import/source";
import type { LogLine } from "../log-lines";
import { conversationFrom } from "./conversation";
import { History } from "./history";
import { chatsFolder, geminiHome } from "./home";
import { isPrompt, type Message, type Operation, operationsOf, partsOf, schemas } from "./rows";

const MESSAGE_TYPES = new Set<unknown>(["user", "gemini"]);

interface Turn {
  prompt: Message;
  line: number;
  operations: Operation[];
}

/** Older versions wrote one document with all the messages. In a line here, `start` is its number. */
function linesOf(source: Source): { header: Fields; lines: LogLine[] } {
  const { Message } = schemas();
  const [first] = source.rows();
  if (first?.value.messages !== undefined) {
    const { messages } = documentOf(source, z.object({ messages: z.array(Message) }));
    return { header: first.value, lines: messages.map((value) => ({ start: first.position.line, value })) };
  }
  let header: Fields | undefined;
  const lines = Array.from(source.rows(), ({ value, position }) => {
    const error = MESSAGE_TYPES.has(value.type) ? Message.safeParse(value).error : undefined;
    if (error) throw malformed(source, position, error);
    if (value.sessionId !== undefined) header ??= value;
    return { start: position.line, value };
  });
  return { header: header ?? {}, lines };
}

function splitTurns(operations: readonly Operation[]): { live: Turn[]; abandoned: Turn[] } {
  const [live, abandoned]: [Turn[], Turn[]] = [[], []];
  const owners = new Map<string, Turn>();
  const leading: Operation[] = [];
  for (const operation of operations) {
    const { type, start: line } = operation;
    const owner = owners.get(type === "message" ? operation.message.id : type === "rewind" ? operation.to : "");
    if (type === "message" && !owner && isPrompt(operation.message))
      live.push({ prompt: operation.message, line, operations: leading.splice(0) });
    if (type === "rewind" && owner && live.includes(owner)) {
      const takesPrompt = owner.prompt.id === operation.to;
      for (const turn of live.splice(live.indexOf(owner) + (takesPrompt ? 0 : 1))) abandoned.push(turn);
    }
    const turn = owner ?? live.at(-1);
    (turn?.operations ?? leading).push(operation);
    if (type === "message" && turn) owners.set(operation.message.id, turn);
  }
  return { live, abandoned };
}

function turnOf({ prompt, line, operations }: Turn): SourceTurn {
  const read = () => {
    const history = new History();
    for (const operation of operations) history.apply(operation);
    const last = operations.findLast((operation) => operation.type === "message")?.message;
    const { conversation } = conversationFrom(operations, history);
    const lostAttachments = partsOf(prompt.content).filter(({ fileData }) => fileData).length;
    return [{ conversation, at: prompt.timestamp, endedAt: last?.timestamp, lostAttachments }];
  };
  return { key: prompt.id, promptId: prompt.id, line, read };
}

export const importer: Importer = {
  name: "gemini",

  recognises: ({ sessionId, projectHash, messages, type }) =>
    type === "gemini" || (sessionId !== undefined && (projectHash !== undefined || Array.isArray(messages))),

  read(source) {
    const { header, lines } = linesOf(source);
    const operations = operationsOf(lines);
    const { live, abandoned } = splitTurns(operations);
    return {
      id: stringIn(header.sessionId) ?? live[0]?.prompt.id ?? "",
      title: stringIn(header.summary),
      startedAt: header.startTime,
      turns: live.map(turnOf),
      abandoned: abandoned.map(({ prompt }) => prompt.id),
      otherRows: lines.length - operations.length,
    };
  },

  /** Older versions named a project's folder by the hash of its path. */
  find({ root, env, limit }) {
    const hashed = `${geminiHome(env)}/tmp/${Bun.CryptoHasher.hash("sha256", root, "hex")}/chats`;
    const folders = new Set([chatsFolder({ directory: root, env }) || hashed, hashed]);
    const files = [...folders].flatMap((folder) => inside(folder, (name) => /^session-.*\.jsonl?$/.test(name)));
    return logFiles(
      files.filter((file) => !peek(file, ({ kind }) => kind === "subagent")),
      limit,
    );
  },
};
