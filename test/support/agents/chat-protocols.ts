/** The two protocols of the built-in engine, from the server's side. */
import { anthropicEvents, argumentsJson, type Block, USAGE } from "./model-server";

export const PROTOCOLS = ["anthropic", "openai-compatible"] as const;
export type Protocol = (typeof PROTOCOLS)[number];

/** One piece of a request's history, the same in either protocol. */
export interface Said {
  role: "system" | "user" | "assistant" | "thinking" | "call" | "result" | "file";
  /** For a call, its name and arguments. For a file, its content in base64. */
  text: string;
  id?: string;
}

interface Content {
  type: string;
  text?: string;
  thinking?: string;
  id?: string;
  name?: string;
  input?: unknown;
  tool_use_id?: string;
  content?: string;
  source?: { data: string };
  image_url?: { url: string };
}

export interface ChatBody {
  model: string;
  system?: Content[];
  tools?: { name?: string; function?: { name: string } }[];
  messages: {
    role: "system" | "user" | "assistant" | "tool";
    content: string | Content[] | null;
    reasoning_content?: string;
    tool_call_id?: string;
    tool_calls?: { id: string; function: { name: string; arguments: string } }[];
  }[];
}

function saidIn(role: Said["role"], part: Content): Said {
  if (part.type === "text") return { role, text: part.text ?? "" };
  if (part.type === "thinking") return { role: "thinking", text: part.thinking ?? "" };
  if (part.type === "tool_use")
    return { role: "call", text: `${part.name} ${JSON.stringify(part.input)}`, id: part.id };
  if (part.type === "tool_result") return { role: "result", text: part.content ?? "", id: part.tool_use_id };
  return { role: "file", text: part.source?.data ?? part.image_url?.url.split(",")[1] ?? "" };
}

export function historyIn({ system = [], messages }: ChatBody): Said[] {
  return [
    ...system.map((part) => saidIn("system", part)),
    ...messages.flatMap(({ role, content, reasoning_content, tool_call_id, tool_calls = [] }): Said[] => {
      if (role === "tool") return [{ role: "result", text: String(content), id: tool_call_id }];
      const parts = typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
      return [
        ...(reasoning_content ? [{ role: "thinking", text: reasoning_content } as const] : []),
        ...parts.map((part) => saidIn(role, part)),
        ...tool_calls.map(
          ({ id, function: call }): Said => ({ role: "call", text: `${call.name} ${call.arguments}`, id }),
        ),
      ];
    }),
  ];
}

/** What the real APIs refuse. */
export function faultIn(history: readonly Said[]): string | undefined {
  const ids = (role: Said["role"]) => history.flatMap((said) => (said.role === role ? [said.id] : []));
  if (!Bun.deepEquals(ids("call"), ids("result"))) return "each call needs exactly one result";
  if (new Set(ids("call")).size < ids("call").length) return "ids of calls must be unique";
  if (history.some(({ role, text }) => role === "call" && !/^[\w-]+ \{/.test(text))) return "input must be an object";
  if (history.some(({ role, text }) => role !== "thinking" && !text.trim())) return "text must not be empty";
  return undefined;
}

function openAiEvents(id: string, model: string, blocks: Block[]): string[] {
  let calls = 0;
  const deltas = blocks.flatMap((block): object[] => {
    if (block.type === "text") return [{ content: block.text }];
    if (block.type === "thinking") return [{ reasoning_content: block.thinking }];
    const index = calls++;
    return [
      // Ids start again in each response, as with some local servers.
      { tool_calls: [{ index, id: `call_${index}`, type: "function", function: { name: block.name, arguments: "" } }] },
      { tool_calls: [{ index, function: { arguments: argumentsJson(block.input) } }] },
    ];
  });
  const usage = {
    prompt_tokens: USAGE.input + USAGE.cacheRead,
    completion_tokens: USAGE.output,
    prompt_tokens_details: { cached_tokens: USAGE.cacheRead },
  };
  const chunks = [
    ...deltas.map((delta) => ({ choices: [{ index: 0, delta }] })),
    { choices: [{ index: 0, delta: {}, finish_reason: calls > 0 ? "tool_calls" : "stop" }], usage },
  ];
  return [...chunks.map((chunk) => JSON.stringify({ id, model, ...chunk })), "[DONE]"].map(
    (data) => `data: ${data}\n\n`,
  );
}

/** In both, the last two events are those that end a response. */
export const WIRE = {
  anthropic: { path: "/v1/messages", events: anthropicEvents },
  "openai-compatible": { path: "/v1/chat/completions", events: openAiEvents },
};
