/** What opencode's messages hold. */

import * as is from "../../../git/base/schema";
import type { Conversation } from "../../model/conversation";
import type { SubAgent } from "../../model/transcript";
import { countOf } from "../shared/fields";
import { distinctRows, parseAll } from "../shared/reader/open-row";
import { drop } from "../shared/reader/parts";
import type { Part, Reader, ResultPart } from "../shared/reader/reader";
import { unwrapped } from "../shared/typed-text";
import { type Block, type Failure, isForTheScreen, type Message, schemas, type ToolState, typedText } from "./messages";
import { filesIn, toRow } from "./rows";

const SHELL_PROMPT = "The following tool was executed by the user";
/** Stands for a message with `SHELL_PROMPT`. The user's command follows as a call in the next message. */
const SHELL_MARK: Part = { kind: "context" };
/** With these, the model hands over to the user: it offers a next step, or a finished plan. */
const HANDING_OVER = new Set(["suggest", "plan_exit"]);

function handsOver({ tool = "", state }: Block): boolean {
  return HANDING_OVER.has(tool) && (state?.status === "running" || state?.status === "completed");
}

function subAgentOf(call: string, { input, metadata, output }: ToolState, status: string): SubAgent {
  const isRunning = metadata?.background === true;
  return {
    call,
    nativeId: is.string().safeParse(metadata?.sessionId).data,
    resumes: (input?.task_id !== undefined && input.task_id === metadata?.sessionId) || undefined,
    agent: is.string().safeParse(input?.subagent_type).data,
    model: is.object({ modelID: is.string() }).safeParse(metadata?.model).data?.modelID,
    state: isRunning ? "running" : status,
    result: isRunning ? undefined : (/<task_result>([\s\S]*)<\/task_result>/.exec(output ?? "")?.[1]?.trim() ?? output),
  };
}

function statusOf({ status, metadata, output }: ToolState): ResultPart["status"] {
  const { exit, interrupted } = metadata ?? {};
  const wasAborted =
    interrupted === true || (typeof exit !== "number" && /^User aborted the command$/m.test(output ?? ""));
  if (wasAborted || status === "pending" || status === "running") return "interrupted";
  return status === "error" || (typeof exit === "number" && exit !== 0) ? "failed" : "completed";
}

/** One block holds both a call and its result. */
function partsOfCall(block: Block, state: ToolState, remove: () => void): Part[] {
  const { tool: name = "", callID: id = block.id } = block;
  const status = handsOver(block) ? "completed" : statusOf(state);
  const write = (text: string) => {
    state[state.status === "error" ? "error" : "output"] = text;
    if (state.metadata?.output !== undefined) state.metadata.output = text;
  };
  const subAgent = name === "task" ? subAgentOf(id, state, status) : undefined;
  const files = filesIn(state.attachments ?? []);
  return [
    { kind: "call", id, tool: { name, input: state.input }, subAgent, remove },
    { kind: "result", id, text: state.output ?? state.error ?? "", status, files, write, remove },
  ];
}

function partsOfBlock(block: Block, blocks: Block[]): Part[] {
  const { id, type, text = "", state } = block;
  const remove = () => drop(blocks, block);
  if (isForTheScreen(block)) return [];
  if (type === "reasoning") return [{ kind: "reasoning", id, text, remove }];
  if (type === "text") return [{ kind: "reply", id, text, write: (text) => Object.assign(block, { text }), remove }];
  return state ? partsOfCall(block, state, remove) : [];
}

export function endingOfFailure({ name, data }: Failure): Pick<Conversation, "outcome" | "error"> {
  if (name === "MessageAbortedError") return { outcome: "interrupted" };
  return { outcome: "failed", error: { code: name, message: data?.message ?? "" } };
}

function endingOf({ info: { error, finish }, parts }: Message): Part {
  if (error) return { kind: "ending", ...endingOfFailure(error) };
  const isLast = (finish && finish !== "tool-calls") || parts.some(handsOver);
  return { kind: "ending", outcome: isLast ? "completed" : undefined };
}

function usageOf({ info }: Message): Part {
  const { input, output, reasoning, cache } = info.tokens ?? {};
  const usage = {
    input: input ?? 0,
    output: (output ?? 0) + (reasoning ?? 0),
    cacheRead: cache?.read ?? 0,
    cacheWrite: cache?.write ?? 0,
  };
  return { kind: "usage", usage, cost: countOf(info.cost) };
}

/** The metadata of a reply's other blocks holds signatures too, and the ids that tie them to their reasoning. */
function signatureOf({ parts: blocks }: Message): Part {
  const remove = () => {
    for (const block of blocks) block.metadata = undefined;
  };
  return { kind: "signature", remove };
}

function partsOfReply(message: Message): Part[] {
  const { info, parts: blocks } = message;
  const parts = [usageOf(message), endingOf(message), signatureOf(message)];
  if (info.summary) return [...parts, { kind: "compaction" }];
  if (info.modelID !== undefined) parts.push({ kind: "model", model: info.modelID });
  const files = filesIn(blocks);
  if (files.length > 0) parts.push({ kind: "context", files });
  return [...parts, ...blocks.flatMap((block) => partsOfBlock(block, blocks))];
}

function partsOfPrompt({ info: { id }, parts: blocks }: Message, isHeadless: boolean): Part[] {
  const files = filesIn(blocks);
  if (blocks.some(({ type }) => type === "compaction")) return [{ kind: "compaction", id, files }];
  if (blocks.some(({ metadata }) => metadata?.compaction_continue === true)) return [{ kind: "compaction", files }];
  if (blocks.some(({ synthetic, text }) => synthetic && text === SHELL_PROMPT)) return [SHELL_MARK];
  const text = typedText(blocks, isHeadless);
  if (!text && files.length === 0) return [{ kind: "context" }];
  const [typed, ...more] = blocks.filter(({ type, synthetic }) => type === "text" && !synthetic);
  const write = typed && more.length === 0 ? (text: string) => Object.assign(typed, { text }) : undefined;
  const prompt: Part = { kind: "prompt", id, text: unwrapped(text), files, write };
  // A stored row does not say whether the user typed its quotes or `opencode run` added them, so `edit` finds both.
  const other = typedText(blocks, !isHeadless);
  return other === text ? [prompt] : [prompt, { kind: "prompt", id, text: unwrapped(other), only: "model", write }];
}

/** Makes the user's command of the call after a `SHELL_MARK`, and drops its result. */
function withShellCommands(parts: readonly Part[]): Part[] {
  let isUsers = false;
  return parts.flatMap((part): Part[] => {
    if (part.kind === "prompt" || part === SHELL_MARK) isUsers = part === SHELL_MARK;
    if (!isUsers || (part.kind !== "call" && part.kind !== "result")) return [part];
    if (part.kind === "result") {
      isUsers = false;
      return [];
    }
    const text = is.object({ command: is.string() }).safeParse(part.tool.input).data?.command ?? "";
    return [{ kind: "shell", id: part.id, text }];
  });
}

/** With `isHeadless`, a prompt in quotes loses them. */
export function readerOf(isHeadless: boolean): Reader<Message> {
  return {
    parse: (value) => schemas().message.safeParse(value).data,
    partsOf: (message) => (message.info.role === "user" ? partsOfPrompt(message, isHeadless) : partsOfReply(message)),
    stored: toRow,
    idOf: ({ info }) => info.id,
    join: withShellCommands,
  };
}

export const reader = readerOf(false);

/** The messages in stored rows. One that was stored again after it had ended counts once, in its later form. */
export function storedMessages(rows: readonly unknown[]): Message[] {
  return distinctRows(reader, parseAll(reader, rows));
}
