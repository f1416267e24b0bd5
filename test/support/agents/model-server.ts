import { ScriptedServer } from "./scripted-server";
import { ThinkingSignatures } from "./vendor-rules";

export type Block =
  | { type: "text"; text: string }
  | { type: "thinking"; thinking: string; signature: string }
  /** A string is sent as the arguments' JSON, valid or not. */
  | { type: "tool_use"; name: string; input: object | string };

/** One answer of the model: a reply, or the API's refusal. */
export type Answer = Block[] | { status: number; message: string };
/** A function runs when the agent asks for that step, so a test can act, or hold the answer back, at that moment. */
export type Step = Answer | (() => Answer | Promise<Answer>);

interface Message {
  role: string;
  content: string | { type: string; text?: string }[];
}

export interface ModelRequest {
  model: string;
  messages: Message[];
  tools?: { name: string }[];
}

/** What every reply claims to have cost. */
export const USAGE = { input: 100, output: 20, cacheRead: 7, cacheWrite: 3 };

export const say = (text: string): Block[] => [{ type: "text", text }];
export const call = (name: string, input: object | string): Block[] => [{ type: "tool_use", name, input }];
export const think = (thinking: string, signature: string): Block[] => [{ type: "thinking", thinking, signature }];

/** A model on loopback that speaks the Anthropic Messages API and answers from a script. */
export class ModelServer extends ScriptedServer<Step> {
  readonly requests: ModelRequest[] = [];
  private readonly signatures = new ThinkingSignatures();

  /** An agent sends its whole history each time: the replies since the newest scripted prompt say which step is due. */
  private stepFor({ messages, tools }: ModelRequest): Step | undefined {
    // A request without tools is for a title or the like.
    if (!tools?.length) return undefined;
    let replies = 0;
    for (const { role, content } of messages.toReversed()) {
      if (role === "assistant") replies++;
      const texts = typeof content === "string" ? [content] : content.map(({ text }) => text ?? "");
      for (const text of role === "user" ? texts.toReversed() : []) {
        for (const [prompt, steps] of this.scripts) if (text.includes(prompt)) return steps[replies];
      }
    }
    return undefined;
  }

  protected async answer(request: Request): Promise<Response> {
    if (new URL(request.url).pathname !== "/v1/messages") return new Response(null, { status: 404 });
    const body = (await request.json()) as ModelRequest;
    const id = `msg_${this.requests.push(body)}`;
    const step = this.refusal(this.signatures.faultIn(body)) ?? this.stepFor(body) ?? say("Done.");
    const answer = typeof step === "function" ? await step() : step;
    if (!Array.isArray(answer)) {
      const error = { type: "invalid_request_error", message: answer.message };
      return Response.json({ type: "error", error }, { status: answer.status });
    }
    this.signatures.issue(body, answer);
    return eventStream(anthropicEvents(id, body.model, answer));
  }
}

export function eventStream(events: string[]): Response {
  return new Response(events.join(""), { headers: { "content-type": "text/event-stream" } });
}

export function argumentsJson(input: object | string): string {
  return typeof input === "string" ? input : JSON.stringify(input);
}

function streamed(block: Block, id: string): { start: object; deltas: object[] } {
  switch (block.type) {
    case "text":
      return { start: { ...block, text: "" }, deltas: [{ type: "text_delta", text: block.text }] };
    case "thinking":
      return {
        start: { ...block, thinking: "", signature: "" },
        deltas: [
          { type: "thinking_delta", thinking: block.thinking },
          { type: "signature_delta", signature: block.signature },
        ],
      };
    case "tool_use":
      return {
        start: { ...block, id, input: {} },
        deltas: [{ type: "input_json_delta", partial_json: argumentsJson(block.input) }],
      };
  }
}

export function anthropicEvents(id: string, model: string, blocks: Block[]): string[] {
  const usage = {
    input_tokens: USAGE.input,
    output_tokens: USAGE.output,
    cache_read_input_tokens: USAGE.cacheRead,
    cache_creation_input_tokens: USAGE.cacheWrite,
  };
  const message = { id, type: "message", role: "assistant", model, content: [], usage: { ...usage, output_tokens: 1 } };
  const stop_reason = blocks.some(({ type }) => type === "tool_use") ? "tool_use" : "end_turn";
  return [
    { type: "message_start", message },
    ...blocks.flatMap((block, index) => {
      const { start, deltas } = streamed(block, `toolu_${id}_${index}`);
      return [
        { type: "content_block_start", index, content_block: start },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ];
    }),
    { type: "message_delta", delta: { stop_reason }, usage },
    { type: "message_stop" },
  ].map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
}
