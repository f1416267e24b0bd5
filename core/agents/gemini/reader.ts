import * as is from "../../../git/base/schema";
import { fieldsOf, stringOf } from "../shared/fields";
import { drop } from "../shared/reader/parts";
import type { Part, Reader, ResultPart } from "../shared/reader/reader";
import { unwrapped } from "../shared/typed-text";
import { filesIn } from "./attachments";
import { isCompaction, type NativeRow, slim } from "./history";
import { type Call, isPrompt, type Message, partsOf, schemas, shellCommandOf, textOf, typedText } from "./rows";

/** The tool that starts a sub-agent. It writes nothing itself, and the sub-agent's own calls fire hooks. */
export const DELEGATING_TOOL = "invoke_agent";
const STATUSES = new Map<unknown, ResultPart["status"]>([
  ["success", "completed"],
  ["error", "failed"],
  ["cancelled", "cancelled"],
]);

export function isCancellation({ type, content }: Message): boolean {
  return type === "info" && textOf(content).startsWith("Request cancelled");
}

/** Gemini CLI adds a reply's calls to its content only if that is a string, so a string has to stay one. */
function setText(message: Message, text: string): void {
  const others = partsOf(message.content).filter((part) => typeof part.text !== "string" || part.thought);
  const isPlain = message.type === "gemini" && typeof message.content === "string";
  message.content = isPlain ? text : [...(text ? [{ text }] : []), ...others];
  message.displayContent = undefined;
}

function resultOf({ id, result }: Call): string {
  const response = partsOf(result).find((part) => part.functionResponse?.id === id)?.functionResponse?.response;
  if (response === undefined) return textOf(result);
  const text = is.optional(is.string());
  const { output, error } = is.object({ output: text, error: text }).safeParse(response).data ?? {};
  return output ?? error ?? JSON.stringify(response);
}

/** A reply's `toolCalls` holds each call with its result. */
function partsOfCall(call: Call, calls: Call[]): Part[] {
  const { id, name, args, result } = call;
  const status = STATUSES.get(call.status) ?? "interrupted";
  const text = resultOf(call);
  const agent = stringOf(fieldsOf(args).agent_name);
  const ended = { call: id, nativeId: stringOf(call.agentId), agent, state: status, result: text || undefined };
  const subAgent = name === DELEGATING_TOOL ? ended : undefined;
  const remove = () => drop(calls, call);
  const write = (output: string) => {
    call.resultDisplay = output;
    for (const { functionResponse } of partsOf(result))
      if (functionResponse?.id === id) functionResponse.response = { output };
  };
  return [
    { kind: "call", id, tool: { name, input: args }, remove },
    { kind: "result", id, text, status, subAgent, files: filesIn(result), write, remove },
  ];
}

/** Calls and results may appear a second time, in a message's `content`. */
function copiesIn(message: Message): Part[] {
  return partsOf(message.content).flatMap((part): Part[] => {
    const { functionResponse: result } = part;
    const id = result?.id ?? stringOf(fieldsOf(part.functionCall).id);
    const remove = () =>
      Object.assign(message, { content: partsOf(message.content).filter((other) => other !== part) });
    if (!id) return [];
    if (!result) return [{ kind: "call", id, tool: { name: "" }, only: "model", remove }];
    const write = (output: string) => Object.assign(result, { response: { output } });
    return [{ kind: "result", id, text: "", status: "completed", only: "model", write, remove }];
  });
}

/** Gemini counts cached tokens as part of the input, and thinking apart from the output. */
function usageOf({ id, tokens }: Message): Part {
  const cacheRead = tokens?.cached ?? 0;
  const input = Math.max(0, (tokens?.input ?? 0) - cacheRead) + (tokens?.tool ?? 0);
  const output = (tokens?.output ?? 0) + (tokens?.thoughts ?? 0);
  return { kind: "usage", id, usage: { input, output, cacheRead, cacheWrite: 0 } };
}

function partsOfReply(message: Message): Part[] {
  const { id, model, tokens } = message;
  const thoughts = message.thoughts ?? [];
  const calls = message.toolCalls ?? [];
  // A reply that names no model is a filler that Gemini CLI wrote itself.
  const only = model || message.toolCalls ? undefined : "model";
  const parts = thoughts.map((thought, position): Part => {
    const text = [thought.subject, thought.description].filter(Boolean).join("\n");
    return { kind: "reasoning", id: `${id}:${position}`, text, only, remove: () => drop(thoughts, thought) };
  });
  const text = textOf(message.content);
  const write = (text: string) => setText(message, text);
  if (text) parts.push({ kind: "reply", id, text, only, write, remove: () => write("") });
  if (model) parts.push({ kind: "model", model });
  if (model || tokens) parts.push(usageOf(message));
  return [...parts, ...calls.flatMap((call) => partsOfCall(call, calls))];
}

function contentOf(message: Message): Part[] {
  const { id, type, content } = message;
  if (type === "gemini") return partsOfReply(message);
  if (type === "error") return [{ kind: "notice", id, text: textOf(content), status: "failed" }];
  if (isCancellation(message)) return [{ kind: "notice", id, text: textOf(content) }];
  if (isPrompt(message)) {
    const text = unwrapped(typedText(textOf(slim(message).content)));
    return [{ kind: "prompt", id, text, files: filesIn(content), write: (words) => setText(message, words) }];
  }
  const command = type === "user" ? shellCommandOf(message) : undefined;
  return command === undefined ? [] : [{ kind: "shell", id, text: command }];
}

/** Gemini CLI sends a stand-in for a call's missing signature. It logs the real ones only in a compaction. */
function signatureOf(messages: readonly Message[]): Part {
  const remove = () => {
    for (const part of messages.flatMap(({ content }) => partsOf(content))) part.thoughtSignature = undefined;
  };
  return { kind: "signature", remove };
}

function partsOfRow(row: NativeRow): Part[] {
  if (isCompaction(row)) {
    const id = `compaction:${row.compacted.at(-1)?.id}`;
    return [{ kind: "compaction", id, files: filesIn(row.compacted) }, signatureOf(row.compacted)];
  }
  const files = filesIn([row.displayContent, isPrompt(row) ? undefined : row.content]);
  const otherFiles: Part[] = files.length > 0 ? [{ kind: "context", files }] : [];
  return [...contentOf(row), ...copiesIn(row), ...otherFiles, signatureOf([row])];
}

/** Its rows are the messages as the log's operations have left them. */
export const reader: Reader<NativeRow> = {
  parse: (value) => schemas().Message.safeParse(value).data ?? schemas().Compaction.safeParse(value).data,
  partsOf: partsOfRow,
  stored: (row) => row,
  idOf: (row) => (isCompaction(row) ? undefined : row.id),
};
