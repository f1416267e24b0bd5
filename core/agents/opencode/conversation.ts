import * as is from "../../../git/base/schema";
import { type Conversation, conversationOf } from "../../model/conversation";
import { addUsage, type Item, type SubAgent } from "../../model/transcript";
import { attachmentsField } from "../shared/attachments";
import { type Failure, isForTheScreen, type Message, type Part, typedText } from "./messages";
import { embeddedFile, toRow } from "./rows";

const SHELL_PROMPT = "The following tool was executed by the user";
/** With these, the model hands over to the user: it offers a next step, or a finished plan. */
const HANDING_OVER = new Set(["suggest", "plan_exit"]);

function handsOver({ tool = "", state }: Part): boolean {
  return HANDING_OVER.has(tool) && (state?.status === "running" || state?.status === "completed");
}

function attachmentsOf(files: readonly Pick<Part, "id" | "type" | "mime" | "url">[] = []): Pick<Item, "attachments"> {
  return attachmentsField(files.flatMap((file) => embeddedFile(file) ?? []));
}

function subAgentOf(call: string, { input, metadata, output }: NonNullable<Part["state"]>, status: string): SubAgent {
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

function replyItems(part: Part, isUsersShell: boolean): Item[] {
  const { id, type, text, tool = "", callID = id, state } = part;
  if (text && (type === "text" || type === "reasoning"))
    return [{ itemId: id, kind: type === "text" ? "agent_message" : "reasoning", text, status: "completed" }];
  if (!state) return [];
  if (isUsersShell) {
    const command = is.string().safeParse(state.input?.command).data ?? "";
    return [{ itemId: callID, kind: "user_message", text: command, status: "completed", source: "shell" }];
  }
  const { exit, interrupted } = state.metadata ?? {};
  const hasFailed = state.status === "error" || (typeof exit === "number" && exit !== 0);
  const isCutOff = interrupted === true || state.status === "pending" || state.status === "running";
  const ending = hasFailed ? "failed" : "completed";
  const status = isCutOff && !handsOver(part) ? "interrupted" : ending;
  return [
    {
      itemId: callID,
      kind: "tool",
      text: state.output ?? state.error ?? "",
      status,
      tool: { name: tool, input: state.input },
      subAgent: tool === "task" ? subAgentOf(callID, state, status) : undefined,
      ...attachmentsOf(state.attachments),
    },
  ];
}

function promptItems({ info, parts }: Message, isHeadless: boolean): Item[] {
  const item = { itemId: info.id, status: "completed" };
  if (parts.some(({ type }) => type === "compaction"))
    return [{ ...item, kind: "notice", text: "Conversation compacted", source: "compaction" }];
  const text = typedText(parts, isHeadless);
  const files = attachmentsOf(parts);
  return text || files.attachments ? [{ ...item, kind: "user_message", text, ...files }] : [];
}

function endingOf(last: Message | undefined, reported?: Failure): Pick<Conversation, "outcome" | "error"> {
  const { finish, error } = last?.info ?? {};
  const isFinished = Boolean(finish) && finish !== "tool-calls";
  // A reported error does not count if a finished reply follows it, as when opencode compacts after an overflow and
  // goes on.
  const failure = error ?? (isFinished ? undefined : reported);
  if (failure?.name === "MessageAbortedError") return { outcome: "interrupted" };
  if (failure) return { outcome: "failed", error: { code: failure.name, message: failure.data?.message ?? "" } };
  // A last reply that ends in a call means an interrupt: opencode stops there when the user refuses the permission.
  return { outcome: isFinished || last?.parts.some(handsOver) ? "completed" : "interrupted" };
}

/** `history` came before anything was recorded: a resume needs it, but it is no part of the turn. */
export function conversationFrom(
  messages: readonly Message[],
  { history = [], error, isHeadless }: { history?: readonly Message[]; error?: Failure; isHeadless: boolean },
): Conversation {
  const conversation = conversationOf();
  conversation.native = [...history, ...messages].flatMap((message) => toRow(message, conversation.attachments) ?? []);
  conversation.historyRows = history.filter((message) => toRow(message, [])).length;
  const shellPrompts = new Set<string | undefined>();
  for (const message of messages) {
    const { info, parts } = message;
    if (info.role === "user") {
      if (parts.some(({ synthetic, text }) => synthetic && text === SHELL_PROMPT)) shellPrompts.add(info.id);
      conversation.items.push(...promptItems(message, isHeadless));
      continue;
    }
    const { input, output, reasoning, cache } = info.tokens ?? {};
    conversation.usage = addUsage(conversation.usage, {
      input: input ?? 0,
      output: (output ?? 0) + (reasoning ?? 0),
      cacheRead: cache?.read ?? 0,
      cacheWrite: cache?.write ?? 0,
    });
    if (info.summary) continue;
    conversation.model = info.modelID ?? conversation.model;
    const spoken = parts.filter((part) => !isForTheScreen(part));
    conversation.items.push(...spoken.flatMap((part) => replyItems(part, shellPrompts.has(info.parentID))));
  }
  return {
    ...conversation,
    ...endingOf(
      messages.findLast(({ info }) => info.role === "assistant"),
      error,
    ),
  };
}
