import * as is from "../../../git/base/schema";
import { isFields } from "../../../git/base/schema";
import { type Fields, nonEmptyStringOf } from "../shared/fields";
import type { LogLine } from "../shared/log-lines";
import { entriesOf, frameOf } from "../shared/logs/document";
import type { Importer, SourceTurn } from "../shared/logs/importer";
import { inside, logFiles, peek } from "../shared/logs/log-files";
import { malformed } from "../shared/logs/refusals";
import type { Source } from "../shared/logs/source";
import { conversationFrom } from "./conversation";
import { History } from "./history";
import { chatsFolder, geminiHome } from "./home";
import { isPrompt, type Message, type Operation, operationsOf, partsOf, schemas } from "./rows";

const SPOKEN_TYPES = new Set<unknown>(["user", "gemini"]);
const KNOWN_TYPES = new Set([...SPOKEN_TYPES, "info", "warning", "error"]);

/** What is kept of a row until its turn is read. */
interface Entry {
  line: number;
  isPrompt: boolean;
  reread(): unknown;
}

interface Turn {
  id: string;
  prompt: Entry;
  /** Their messages are hollow, and `start` is the index of an entry. */
  operations: Operation[];
}

/** Older versions wrote one document with all the messages. */
function* rowsOf(source: Source): Generator<{ value: Fields; line: number; reread(): unknown }> {
  const { Message } = schemas();
  const [first] = source.rows();
  if (first?.value.messages === undefined) {
    for (const { value, position } of source.rows()) {
      const error = SPOKEN_TYPES.has(value.type) ? Message.safeParse(value).error : undefined;
      if (error) throw malformed(source, position, error);
      yield { value, line: position.line, reread: () => source.reread(position) };
    }
    return;
  }
  frameOf(source, is.object({ messages: is.array(is.unknown()) }));
  for (const { entry, position, reread } of entriesOf(source, "messages", Message))
    yield { value: entry, line: position.line, reread };
}

/** The log's operations, with no more of each message than tells them apart. */
function outlineOf(source: Source) {
  const entries: Entry[] = [];
  const [first] = source.rows();
  let header = first?.value.messages === undefined ? undefined : first.value;
  let unknownMessages = 0;
  function* hollowed(): Generator<LogLine> {
    for (const { value, line, reread } of rowsOf(source)) {
      if (value.sessionId !== undefined) header ??= value;
      const message = schemas().Message.safeParse(value).data;
      const start = entries.push({ line, reread, isPrompt: message !== undefined && isPrompt(message) }) - 1;
      if (message && !KNOWN_TYPES.has(message.type)) unknownMessages++;
      const { id, type, toolCalls, tokens } = message ?? {};
      yield { start, value: message ? { id, type, toolCalls: toolCalls && [], tokens } : value };
    }
  }
  const operations = operationsOf(hollowed());
  return { header, entries, operations, otherRows: entries.length - operations.length + unknownMessages };
}

function splitTurns(operations: readonly Operation[], entries: readonly Entry[]): { live: Turn[]; abandoned: Turn[] } {
  const [live, abandoned]: [Turn[], Turn[]] = [[], []];
  const owners = new Map<string, Turn>();
  const leading: Operation[] = [];
  for (const operation of operations) {
    const { type } = operation;
    const entry = entries[operation.start];
    const owner = owners.get(type === "message" ? operation.message.id : type === "rewind" ? operation.to : "");
    if (type === "message" && !owner && entry?.isPrompt)
      live.push({ id: operation.message.id, prompt: entry, operations: leading.splice(0) });
    if (type === "rewind" && owner && live.includes(owner)) {
      const takesPrompt = owner.id === operation.to;
      for (const turn of live.splice(live.indexOf(owner) + (takesPrompt ? 0 : 1))) abandoned.push(turn);
    }
    const turn = owner ?? live.at(-1);
    (turn?.operations ?? leading).push(operation);
    if (type === "message" && turn) owners.set(operation.message.id, turn);
  }
  return { live, abandoned };
}

function messageOf(entry: Entry | undefined): Message {
  const { data } = schemas().Message.safeParse(entry?.reread());
  if (!data) throw new Error("a message has changed since it was checked");
  return data;
}

/** A compaction's messages are the rows right before its own. */
function filled(operation: Operation, entries: readonly Entry[]): Operation {
  const { type, start } = operation;
  if (type === "message") return { ...operation, message: messageOf(entries[start]) };
  if (type !== "compaction") return operation;
  return { ...operation, messages: entries.slice(start - operation.messages.length, start).map(messageOf) };
}

function turnOf(turn: Turn, entries: readonly Entry[]): SourceTurn {
  const read = () => {
    const prompt = messageOf(turn.prompt);
    const operations = turn.operations.map((operation) => filled(operation, entries));
    const history = new History();
    for (const operation of operations) history.apply(operation);
    const last = operations.findLast((operation) => operation.type === "message")?.message;
    const { conversation } = conversationFrom(operations, history);
    const lostAttachments = partsOf(prompt.content).filter(({ fileData }) => fileData).length;
    return [{ conversation, at: prompt.timestamp, endedAt: last?.timestamp, lostAttachments }];
  };
  return { key: turn.id, promptId: turn.id, line: turn.prompt.line, read };
}

export const importer: Importer = {
  name: "gemini",

  recognises: ({ sessionId, projectHash, messages, type }) =>
    type === "gemini" || (sessionId !== undefined && (projectHash !== undefined || Array.isArray(messages))),

  read(source) {
    const { header = {}, entries, operations, otherRows } = outlineOf(source);
    const { live, abandoned } = splitTurns(operations, entries);
    return {
      id: nonEmptyStringOf(header.sessionId) ?? live[0]?.id ?? "",
      title: nonEmptyStringOf(header.summary),
      startedAt: header.startTime,
      turns: live.map((turn) => turnOf(turn, entries)),
      abandoned: abandoned.map(({ id }) => id),
      rowId: (row) => (isFields(row) ? row.id : undefined),
      otherRows,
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
