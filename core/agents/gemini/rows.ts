/** The rows of Gemini CLI's log. Each is an operation on a list of messages, and a repeated id replaces its message. */
import * as is from "../../../git/base/schema";
import type { LogCursor } from "../../model/state";
import { type LogLine, readLogLines } from "../shared/log-lines";

function buildSchemas() {
  const text = is.nullish(is.string());
  const count = is.nullish(is.number());
  const Part = is.looseObject({
    text,
    thought: is.optional(is.unknown()),
    functionResponse: is.optional(is.looseObject({ id: text, response: is.optional(is.unknown()) })),
  });
  const content = is.nullish(is.union([is.string(), is.array(is.union([is.string(), Part])), Part]));
  const Call = is.looseObject({
    id: is.string(),
    name: is.string(),
    args: is.optional(is.unknown()),
    status: text,
    result: content,
    agentId: is.optional(is.unknown()),
    resultDisplay: is.optional(is.unknown()),
  });
  const Message = is.looseObject({
    id: is.string(),
    type: is.string(),
    content,
    displayContent: content,
    model: text,
    thoughts: is.nullish(is.array(is.looseObject({ subject: text, description: text }))),
    tokens: is.nullish(is.object({ input: count, output: count, cached: count, thoughts: count, tool: count })),
    toolCalls: is.nullish(is.array(Call)),
  });
  const Change = is.object({
    $rewindTo: text,
    $patch: is.optional(is.object({ removeIds: is.optional(is.array(is.string())) })),
  });
  /** A stored row that stands for the whole conversation as a compaction left it. */
  const Compaction = is.object({ compacted: is.array(Message) });
  return { Part, Call, Message, Change, Compaction };
}

type Schemas = ReturnType<typeof buildSchemas>;
export type Part = is.Infer<Schemas["Part"]>;
export type Call = is.Infer<Schemas["Call"]>;
export type Message = is.Infer<Schemas["Message"]>;

let built: Schemas | undefined;
export function schemas(): Schemas {
  built ??= buildSchemas();
  return built;
}

export type Operation = { start: number } & (
  | { type: "message"; message: Message }
  | { type: "rewind"; to: string }
  | { type: "remove"; ids: string[] }
  | { type: "compaction"; messages: Message[] }
);

export function partsOf(content: Message["content"]): Part[] {
  return [content ?? []].flat().map((part) => (typeof part === "string" ? { text: part } : part));
}

export function textOf(content: Message["content"]): string {
  return partsOf(content)
    .map(({ text, thought }) => (thought ? "" : (text ?? "")))
    .join("");
}

/**
 * A compaction has no row of its own. The summary and copies of the newest messages are written in one unbroken run,
 * with the `$patch` that removes all the old ones right after. A message that is really new has a `$set` after it.
 */
export function operationsOf(lines: Iterable<LogLine>): Operation[] {
  const { Message, Change } = schemas();
  const operations: Operation[] = [];
  let run: Message[] = [];
  for (const { start, value } of lines) {
    const message = Message.safeParse(value).data;
    if (message) {
      operations.push({ start, type: "message", message });
      if (message.toolCalls || message.tokens) run = [];
      else run.push(message);
      continue;
    }
    const { $rewindTo, $patch } = Change.safeParse(value).data ?? {};
    if ($rewindTo) operations.push({ start, type: "rewind", to: $rewindTo });
    else if ($patch?.removeIds && run.length > 1)
      operations.splice(-run.length, run.length, { start, type: "compaction", messages: run });
    else if ($patch?.removeIds) operations.push({ start, type: "remove", ids: $patch.removeIds });
    run = [];
  }
  return operations;
}

export function readOperations(
  log: string,
  cursor: LogCursor | undefined,
  tail?: number,
): { operations: Operation[]; end: LogCursor } | undefined {
  const read = readLogLines(log, cursor, tail);
  return read && { operations: operationsOf(read.lines), end: read.end };
}

const SHELL_COMMAND = /^I ran the following shell command:\n```sh\n(.*?)\n```\n\nThis produced/s;
const VENDOR_CONTEXT =
  /^(?:<session_context>|Here is (?:the user's editor context|a summary of changes in the user's))/;

export function shellCommandOf(message: Message): string | undefined {
  return SHELL_COMMAND.exec(textOf(message.content))?.[1];
}

/** Whether a message is Gemini CLI's account of the folder or the editor, which it writes anew on every start. */
export function isVendorContext({ type, content }: Message): boolean {
  return type === "user" && VENDOR_CONTEXT.test(textOf(content));
}

export function isPrompt(message: Message): boolean {
  const isResult = partsOf(message.content).some(({ functionResponse }) => functionResponse);
  return message.type === "user" && !isResult && !isVendorContext(message) && shellCommandOf(message) === undefined;
}

/** A prompt without the files that `@name` pasted after it. */
export function typedText(prompt: string): string {
  return prompt.replace(/\n--- Content from referenced files ---.*$/s, "");
}
