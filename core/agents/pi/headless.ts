import * as z from "zod/mini";
import {
  type Headless,
  type HeadlessEvent,
  type HeadlessPrompt,
  looseText,
  modelFlag,
  resultText,
} from "../shared/headless";
import { endingOf } from "./reader";
import { type Message, parseMessage } from "./rows";

const text = looseText();
const Line = z.looseObject({
  type: z.string(),
  id: text,
  command: text,
  method: text,
  error: text,
  errorMessage: text,
  toolCallId: text,
  toolName: text,
  data: z.catch(z.optional(z.object({ disposition: text })), undefined),
  result: z.catch(z.optional(z.object({ content: z.optional(z.unknown()) })), undefined),
  assistantMessageEvent: z.optional(z.object({ type: text, delta: text })),
});
const QUESTIONS = ["select", "confirm", "input", "editor"];

function command(type: "prompt" | "steer", { texts, files }: HeadlessPrompt): string {
  const images = files.map(({ mime, content }) => ({ type: "image", mimeType: mime, data: content.toBase64() }));
  return `${JSON.stringify({ type, message: texts.join("\n\n"), images })}\n`;
}

/** An extension may ask before a call. Nobody is there, so the question is dismissed, never agreed to. */
function dismissal(id: string): HeadlessEvent[] {
  return [
    { type: "answer", line: `${JSON.stringify({ type: "extension_ui_response", id, cancelled: true })}\n` },
    { type: "notice", text: "One of pi's extensions asked a question, which was dismissed." },
  ];
}

export const headless: Headless = {
  takes: /^image\//,
  loadsHooksByName: true,

  start: (start) => ({
    args: [
      "--mode",
      "rpc",
      ...modelFlag(start.model),
      ...start.args,
      ...(start.unapprovedHooks ? ["--extension", start.unapprovedHooks] : []),
    ],
    input: command("prompt", start),
  }),

  steer: (prompt) => command("steer", prompt),
  // The queue is cleared first. On an abort alone, pi would add its unread messages to the conversation and never
  // answer them.
  interrupt: '{"type":"clear_queue"}\n{"type":"abort"}\n',

  reader() {
    let reply: Message | undefined;
    return (value) => {
      const line = Line.safeParse(value).data;
      const id = line?.toolCallId ?? line?.id ?? "";
      switch (line?.type) {
        case "response":
          if (line.command !== "prompt") return [];
          if (!line.success) return [{ type: "ended", outcome: "failed", error: line.error }];
          return line.data?.disposition === "handled" ? [{ type: "ended", outcome: "completed" }] : [];
        case "message_update": {
          const { type, delta: text = "" } = line.assistantMessageEvent ?? {};
          if (type === "text_delta") return [{ type: "text", text }];
          return type === "thinking_delta" ? [{ type: "reasoning", text }] : [];
        }
        case "message_end": {
          const message = parseMessage(line.message);
          if (message?.role === "assistant") reply = message;
          return [];
        }
        case "tool_execution_start":
          return [{ type: "call", id, name: line.toolName ?? "", input: line.args }];
        case "tool_execution_end":
          return [{ type: "result", id, isError: line.isError === true, text: resultText(line.result?.content) }];
        case "auto_retry_start":
          return [{ type: "notice", text: `The request failed (${line.errorMessage}). Trying again.` }];
        case "extension_ui_request":
          return QUESTIONS.includes(line.method ?? "") ? dismissal(id) : [];
        // pi's word for a turn that is over, with no retry or queued prompt to follow.
        case "agent_settled": {
          const { outcome = "interrupted", error } = endingOf(reply);
          return [{ type: "ended", outcome: line.aborted ? "interrupted" : outcome, error: error?.message }];
        }
        default:
          return [];
      }
    };
  },
};
