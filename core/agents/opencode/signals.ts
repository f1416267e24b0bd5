/** The payloads of our plugin, `templates/opencode-plugin.txt`. */

import * as z from "zod/mini";
import type { Signal, ToolCall } from "../adapter";
import { checkPayload } from "../payload";
import { conversationFrom } from "./conversation";
import { schemas, stemOf, typedText } from "./messages";

/** Tools that never write in the worktree. Any tool not listed, those of MCP servers included, may. */
export const READING_TOOLS: readonly string[] = [
  ...["read", "glob", "grep", "list", "lsp", "webfetch", "websearch", "codesearch"],
  ...["todowrite", "todoread", "question", "skill", "invalid"],
];

function payloadSchema() {
  const { part, message, error } = schemas();
  const name = z.string().check(z.minLength(1));
  const ids = z.optional(z.array(z.string()));
  return z.object({
    event: z.string(),
    session: name,
    directory: name,
    isHeadless: z.optional(z.boolean()),
    prompt: z.optional(z.string()),
    parts: z.optional(z.array(part)),
    call: z.optional(z.object({ id: name, tool: name, actor: z.optional(name), args: z.optional(z.unknown()) })),
    messages: z.optional(z.array(message)),
    history: z.optional(z.array(message)),
    error: z.optional(error),
    working: ids,
    removed: ids,
  });
}

function filesOf(tool: string, args: unknown): ToolCall["files"] {
  // It writes nothing itself: the sub-agent's own calls are signalled.
  if (tool === "task") return [];
  const text = z.optional(z.string());
  const { filePath, patchText = "" } = z.object({ filePath: text, patchText: text }).safeParse(args).data ?? {};
  if (filePath && ["edit", "multiedit", "write"].includes(tool)) return [filePath];
  const headers = [...patchText.matchAll(/^\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.+)$/gm)];
  return tool === "apply_patch" && headers.length > 0 ? headers.map(([, path = ""]) => path.trim()) : undefined;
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
      const { id, actor, tool, args } = call;
      const type = event === "before" ? "before_call" : "after_call";
      return { ...common, type, call: { id, actor, files: filesOf(tool, args) } };
    }
    case "idle":
    case "exit": {
      const conversation = conversationFrom(messages, { ...payload, isHeadless });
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
