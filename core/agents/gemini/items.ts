import * as is from "../../../git/base/schema";
import type { Item, Usage } from "../../model/transcript";
import { attachmentsField } from "../shared/attachments";
import { stringOf } from "../shared/fields";
import { newItem } from "../shared/item-builder";
import { detach } from "./attachments";
import { slim } from "./history";
import { type Call, isPrompt, type Message, partsOf, shellCommandOf, textOf, typedText } from "./rows";

/** The tool that starts a sub-agent. It writes nothing itself, and the sub-agent's own calls fire hooks. */
export const DELEGATING_TOOL = "invoke_agent";
const STATUSES = new Map(Object.entries({ success: "completed", error: "failed", cancelled: "cancelled" }));

function attachmentsOf(content: unknown): Pick<Item, "attachments"> {
  return attachmentsField(detach(content).files);
}

function resultOf({ id, result }: Call): string {
  const response = partsOf(result).find((part) => part.functionResponse?.id === id)?.functionResponse?.response;
  if (response === undefined) return textOf(result);
  const text = is.optional(is.string());
  const { output, error } = is.object({ output: text, error: text }).safeParse(response).data ?? {};
  return output ?? error ?? JSON.stringify(response);
}

function itemOfCall(call: Call): Item {
  const { id, name, args, result } = call;
  const status = STATUSES.get(call.status ?? "") ?? "interrupted";
  const text = resultOf(call);
  const item = { itemId: id, kind: "tool", text, status, tool: { name, input: args }, ...attachmentsOf(result) };
  if (name !== DELEGATING_TOOL) return item;
  const agent = is.object({ agent_name: is.string() }).safeParse(args).data?.agent_name;
  return {
    ...item,
    subAgent: { call: id, nativeId: stringOf(call.agentId), agent, state: status, result: text || undefined },
  };
}

export function isCancellation({ type, content }: Message): boolean {
  return type === "info" && textOf(content).startsWith("Request cancelled");
}

export function itemsOf(message: Message): Item[] {
  const { id, type, content } = message;
  if (type === "error") return [newItem(id, "notice", textOf(content), { status: "failed" })];
  if (isCancellation(message)) return [newItem(id, "notice", textOf(content))];
  if (isPrompt(message))
    return [newItem(id, "user_message", typedText(textOf(slim(message).content)), attachmentsOf(content))];
  if (type === "user") {
    const command = shellCommandOf(message);
    return command === undefined ? [] : [newItem(id, "user_message", command, { source: "shell" })];
  }
  // A reply that names no model is a filler that Gemini CLI wrote itself.
  if (type !== "gemini" || !(message.model || message.toolCalls)) return [];
  const thoughts = (message.thoughts ?? []).map(({ subject, description }, position) =>
    newItem(`${id}:${position}`, "reasoning", [subject, description].filter(Boolean).join("\n")),
  );
  const reply = textOf(content);
  return [
    ...thoughts,
    ...(reply ? [newItem(id, "agent_message", reply)] : []),
    ...(message.toolCalls ?? []).map(itemOfCall),
  ];
}

/** Gemini counts cached tokens as part of the input, and thinking apart from the output. */
export function usageOf({ tokens }: Message): Usage {
  const cacheRead = tokens?.cached ?? 0;
  return {
    input: Math.max(0, (tokens?.input ?? 0) - cacheRead) + (tokens?.tool ?? 0),
    output: (tokens?.output ?? 0) + (tokens?.thoughts ?? 0),
    cacheRead,
    cacheWrite: 0,
  };
}
