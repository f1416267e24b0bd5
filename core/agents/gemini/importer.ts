import * as is from "../../../git/base/schema";
import { isFields } from "../../../git/base/schema";
import { nativePath } from "../../../git/platform/paths";
import { type Fields, nonEmptyStringOf } from "../shared/fields";
import type { LogLine } from "../shared/log-lines";
import { entriesOf, frameOf } from "../shared/logs/document";
import type { Importer, SourceTurn } from "../shared/logs/importer";
import { inside, logFiles, peek } from "../shared/logs/log-files";
import { malformed } from "../shared/logs/refusals";
import type { Source } from "../shared/logs/source";
import { conversationFrom } from "./conversation";
import { History } from "./history";
import { chatsFolder } from "./home";
import { isPrompt, type Message, type Operation, operationsOf, partsOf, schemas } from "./rows";
import { geminiHome } from "./settings-files";
import { subAgentReader } from "./sub-agent-logs";

const SPOKEN_TYPES = new Set<unknown>(["user", "gemini"]);
const KNOWN_TYPES = new Set([...SPOKEN_TYPES, "info", "warning", "error"]);

/** What is kept of a row until its turn is read. */
interface MessageRef {
  line: number;
  isPrompt: boolean;
  reread(): unknown;
}

interface OutlinedTurn {
  id: string;
  prompt: MessageRef;
  /** The messages in these are stubs without content, and `start` is an index into the log's `MessageRef`s. */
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

/** The log's operations, with only those fields of each message that `operationsOf` looks at. */
function outlineOf(source: Source) {
  const refs: MessageRef[] = [];
  const [first] = source.rows();
  let header = first?.value.messages === undefined ? undefined : first.value;
  let unknownMessages = 0;
  function* stubs(): Generator<LogLine> {
    for (const { value, line, reread } of rowsOf(source)) {
      if (value.sessionId !== undefined) header ??= value;
      const message = schemas().Message.safeParse(value).data;
      const start = refs.push({ line, reread, isPrompt: message !== undefined && isPrompt(message) }) - 1;
      if (message && !KNOWN_TYPES.has(message.type)) unknownMessages++;
      const { id, type, toolCalls, tokens } = message ?? {};
      yield { start, value: message ? { id, type, toolCalls: toolCalls && [], tokens } : value };
    }
  }
  const operations = operationsOf(stubs());
  return { header, refs, operations, otherRows: refs.length - operations.length + unknownMessages };
}

/** The message that an operation writes or rewinds to. */
function messageIdIn(operation: Operation): string {
  if (operation.type === "message") return operation.message.id;
  return operation.type === "rewind" ? operation.to : "";
}

function splitTurns(
  operations: readonly Operation[],
  refs: readonly MessageRef[],
): { live: OutlinedTurn[]; abandoned: OutlinedTurn[] } {
  const live: OutlinedTurn[] = [];
  const abandoned: OutlinedTurn[] = [];
  const owners = new Map<string, OutlinedTurn>();
  const leading: Operation[] = [];
  for (const operation of operations) {
    const { type } = operation;
    const ref = refs[operation.start];
    const owner = owners.get(messageIdIn(operation));
    if (type === "message" && !owner && ref?.isPrompt)
      live.push({ id: operation.message.id, prompt: ref, operations: leading.splice(0) });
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

function messageOf(ref: MessageRef | undefined): Message {
  const { data } = schemas().Message.safeParse(ref?.reread());
  if (!data) throw new Error("a message has changed since it was checked");
  return data;
}

/**
 * Reads the messages that an operation has only stubs of. A compaction's messages are the rows right before its own
 * row.
 */
function withFullMessages(operation: Operation, refs: readonly MessageRef[]): Operation {
  const { type, start } = operation;
  if (type === "message") return { ...operation, message: messageOf(refs[start]) };
  if (type !== "compaction") return operation;
  return { ...operation, messages: refs.slice(start - operation.messages.length, start).map(messageOf) };
}

function turnOf(turn: OutlinedTurn, refs: readonly MessageRef[], log: string | undefined): SourceTurn {
  const read = () => {
    const prompt = messageOf(turn.prompt);
    const operations = turn.operations.map((operation) => withFullMessages(operation, refs));
    const history = new History();
    for (const operation of operations) history.apply(operation);
    const last = operations.findLast((operation) => operation.type === "message")?.message;
    const conversation = { ...conversationFrom(operations, history), readSubAgents: subAgentReader(log) };
    const lostAttachments = partsOf(prompt.content).filter(({ fileData }) => fileData).length;
    return [{ conversation, at: prompt.timestamp, endedAt: last?.timestamp, lostAttachments }];
  };
  return { key: turn.id, promptId: turn.id, line: turn.prompt.line, read };
}

export const importer: Importer = {
  name: "gemini",

  // Cline's log has a `sessionId` and `messages` too, beside its `updated_at`.
  recognises: ({ sessionId, projectHash, messages, type, updated_at }) =>
    type === "gemini" ||
    (sessionId !== undefined && !updated_at && (projectHash !== undefined || Array.isArray(messages))),

  read(source) {
    const { header = {}, refs, operations, otherRows } = outlineOf(source);
    const { live, abandoned } = splitTurns(operations, refs);
    return {
      id: nonEmptyStringOf(header.sessionId) ?? live[0]?.id ?? "",
      title: nonEmptyStringOf(header.summary),
      startedAt: header.startTime,
      turns: live.map((turn) => turnOf(turn, refs, source.path)),
      abandoned: abandoned.map(({ id }) => id),
      rowId: (row) => (isFields(row) ? row.id : undefined),
      subAgent: header.kind === "subagent" ? {} : undefined,
      otherRows,
    };
  },

  /** Older versions named a project's folder by the hash of its path. */
  find({ root, env, limit }) {
    const hashed = `${geminiHome(env)}/tmp/${Bun.CryptoHasher.hash("sha256", nativePath(root), "hex")}/chats`;
    const folders = new Set([chatsFolder({ directory: root, env }) || hashed, hashed]);
    const files = [...folders].flatMap((folder) => inside(folder, (name) => /^session-.*\.jsonl?$/.test(name)));
    return logFiles(
      files.filter((file) => !peek(file, ({ kind }) => kind === "subagent")),
      limit,
    );
  },
};
