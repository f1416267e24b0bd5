/** The payloads of our plugin, `templates/opencode-plugin.txt`. */

import * as is from "../../../git/base/schema";
import { Question } from "../../model/presence";
import type { Signal, ToolCall } from "../shared/adapter";
import { checkPayload } from "../shared/payload";
import { filesWrittenBy } from "../shared/written-files";
import { conversationFrom } from "./conversation";
import { schemas, stemOf, typedText } from "./messages";
import { childrenSchema, subAgentsIn } from "./sub-agents";

function payloadSchema() {
  const { part, message, error } = schemas();
  const name = is.nonEmpty();
  const ids = is.optional(is.array(is.string()));
  return is.object({
    event: is.string(),
    session: name,
    directory: name,
    isHeadless: is.optional(is.boolean()),
    prompt: is.optional(is.string()),
    parts: is.optional(is.array(part)),
    call: is.optional(
      is.object({
        id: name,
        tool: name,
        actor: is.optional(name),
        args: is.optional(is.unknown()),
        wasDenied: is.optional(is.boolean()),
        goesOn: is.optional(is.boolean()),
        durationMs: is.optional(is.number()),
      }),
    ),
    callId: is.optional(name),
    questionId: is.optional(name),
    question: is.optional(Question),
    messages: is.optional(is.array(message)),
    history: is.optional(is.array(message)),
    children: childrenSchema(),
    error: is.optional(error),
    working: ids,
    removed: ids,
  });
}

function filesOf(tool: string, args: unknown): ToolCall["files"] {
  // `task` starts a sub-agent. It writes nothing itself, and the sub-agent's own calls are signalled.
  return tool === "task" ? [] : filesWrittenBy(tool, args);
}

export function parseSignal(value: unknown): Signal | undefined {
  const payload = checkPayload(payloadSchema(), value);
  const { event, session, directory, prompt, parts, call, messages = [], isHeadless = false } = payload;
  const common = { nativeId: session, cwd: directory, promptId: prompt && stemOf(prompt) };
  switch (event) {
    case "prompt": {
      if (!parts) throw new Error("the payload has no valid parts");
      const type = parts.every(({ synthetic }) => synthetic) ? "notice" : "prompt";
      return { ...common, type, text: typedText(parts, isHeadless) };
    }
    case "before":
    case "after": {
      if (!call) throw new Error("the payload has no valid call");
      const { id, actor, tool, args, wasDenied, goesOn, durationMs } = call;
      const type = event === "before" ? "before_call" : "after_call";
      return { ...common, type, call: { id, tool, actor, files: filesOf(tool, args), wasDenied, goesOn, durationMs } };
    }
    case "waits":
    case "starts":
      return { ...common, type: event === "waits" ? "call_waits" : "call_starts", callId: payload.callId };
    case "asks":
    case "answered": {
      const { questionId: id, question } = payload;
      if (!id) throw new Error("the payload has no valid questionId");
      return question ? { ...common, type: "question", id, question } : { ...common, type: "answer", id };
    }
    case "idle":
    case "exit": {
      const conversation = conversationFrom(messages, { ...payload, isHeadless });
      const { children = [] } = payload;
      const clues = children.flatMap(({ id, call, agent }) => (call ? [{ nativeId: id, call, agent }] : []));
      if (clues.length > 0) conversation.wholeSubAgents = subAgentsIn(children, clues);
      if (event === "exit") return { ...common, type: "exit", conversation };
      const outcome = conversation.outcome ?? "completed";
      return { ...common, type: "stop", outcome, conversation, stillWorking: payload.working };
    }
    case "removed":
      return { ...common, type: "rewound", dropped: (payload.removed ?? []).map(stemOf) };
    default:
      return undefined;
  }
}
