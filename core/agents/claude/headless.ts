import * as z from "zod/mini";
import {
  type Headless,
  type HeadlessEvent,
  type HeadlessPrompt,
  looseText,
  modelFlag,
  resultText,
} from "../shared/headless";
import { logPath } from "./launcher";

const text = looseText();
const Block = z.looseObject({ type: text, id: text, name: text, tool_use_id: text, text });
const Line = z.looseObject({
  type: z.string(),
  subtype: text,
  parent_tool_use_id: text,
  result: text,
  errors: z.catch(z.optional(z.array(z.string())), undefined),
  permission_denials: z.catch(z.optional(z.array(z.object({ tool_name: text }))), undefined),
  event: z.optional(z.object({ delta: z.optional(z.object({ text, thinking: text })) })),
  message: z.catch(z.optional(z.object({ model: text, content: z.array(Block) })), undefined),
});

function userLine({ texts, files }: HeadlessPrompt): string {
  const content = [
    ...files.map(({ mime, content }) => ({
      type: mime.startsWith("image/") ? "image" : "document",
      source: { type: "base64", media_type: mime, data: content.toBase64() },
    })),
    ...texts.map((text) => ({ type: "text", text })),
  ];
  return `${JSON.stringify({ type: "user", message: { role: "user", content } })}\n`;
}

function ending({ is_error, result, errors, subtype, permission_denials = [] }: z.infer<typeof Line>): HeadlessEvent[] {
  const denied = [...new Set(permission_denials.map(({ tool_name }) => tool_name))].join(", ");
  const text = `Claude Code's own settings did not allow: ${denied}. Change them with /permissions in Claude Code.`;
  const error = is_error ? (result ?? errors?.join(" ") ?? subtype) : undefined;
  return [
    ...(denied ? [{ type: "notice", text } as const] : []),
    { type: "ended", outcome: is_error ? "failed" : "completed", error },
  ];
}

export const headless: Headless = {
  takes: /^(?:image\/|application\/pdf)/,

  start: (start) => ({
    args: [
      "--print",
      "--verbose",
      "--include-partial-messages",
      "--input-format=stream-json",
      "--output-format=stream-json",
      ...modelFlag(start.model),
      ...start.args,
    ],
    input: userLine(start),
  }),

  steer: userLine,

  reader() {
    let streamed = "";
    return (value) => {
      const line = Line.safeParse(value).data;
      // A sub-agent's messages are not this conversation's.
      if (!line || line.parent_tool_use_id) return [];
      if (line.type === "result") return ending(line);
      if (line.subtype === "api_retry") {
        streamed = "";
        return [{ type: "notice", text: `The request failed (${line.error_status ?? line.error}). Trying again.` }];
      }
      const { text, thinking } = line.event?.delta ?? {};
      streamed += text ?? "";
      if (text || thinking) return [{ type: text ? "text" : "reasoning", text: text ?? thinking ?? "" }];
      return (line.message?.content ?? []).flatMap((block): HeadlessEvent[] => {
        const { type, id = "", name = "", input, tool_use_id = "", is_error, content, text = "" } = block;
        if (type === "tool_use") return [{ type: "call", id, name, input }];
        if (type === "tool_result")
          return [{ type: "result", id: tool_use_id, isError: is_error === true, text: resultText(content) }];
        // After a broken stream, Claude Code asks again without streaming. That reply comes in one piece, with no
        // deltas before it.
        const isNew = line.type === "assistant" && type === "text" && !line.error && !streamed.includes(text);
        return isNew ? [{ type: "text", text }] : [];
      });
    };
  },

  findLog: logPath,
};
