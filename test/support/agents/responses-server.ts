import { ScriptedServer } from "./scripted-server";
import { EncryptedReasoning } from "./vendor-rules";

type Output = { type: string } & Record<string, unknown>;

/** One answer of the model: its output items, or the API's refusal. */
export type Answer = Output[] | { status: number; message: string };
/** A function runs when the agent asks for that step, so a test can act, or hold the answer back, at that moment. */
export type Step = Answer | (() => Answer | Promise<Answer>);

export interface ResponsesRequest {
  input: { type: string; role?: string; content?: { text?: string }[] | null }[];
  text?: { format?: unknown };
}

/** What every reply claims to have cost, in mendcode's terms. */
export const USAGE = { input: 100, output: 20, cacheRead: 50, cacheWrite: 0 };

export const say = (text: string): Output[] => [
  { type: "message", role: "assistant", content: [{ type: "output_text", text }] },
];
export const think = (text: string): Output[] => [
  { type: "reasoning", summary: [{ type: "summary_text", text }], encrypted_content: btoa(`sealed ${text}`) },
];
export const call = (name: string, input: object, namespace?: string): Output[] => [
  { type: "function_call", name, namespace, arguments: JSON.stringify(input) },
];
export const callWithText = (name: string, input: string): Output[] => [{ type: "custom_tool_call", name, input }];

/** A model on loopback that speaks the OpenAI Responses API and answers from a script. */
export class ResponsesServer extends ScriptedServer<Step> {
  /** Without the side requests for a title. */
  readonly requests: ResponsesRequest[] = [];
  private served = 0;
  private readonly reasoning = new EncryptedReasoning();

  /** All that the model was last sent. */
  get seen(): string {
    return JSON.stringify(this.requests.at(-1));
  }

  private nextStep({ input }: ResponsesRequest): Step | undefined {
    for (const item of input.toReversed()) {
      if (item.role !== "user" && item.type !== "agent_message") continue;
      const text = JSON.stringify(item.content);
      for (const [prompt, steps] of this.scripts) if (text.includes(prompt)) return steps.shift();
    }
    return undefined;
  }

  protected async answer(request: Request): Promise<Response> {
    if (new URL(request.url).pathname !== "/v1/responses") return new Response(null, { status: 404 });
    const body = (await request.json()) as ResponsesRequest;
    const isSideRequest = Boolean(body.text?.format);
    if (!isSideRequest) this.requests.push(body);
    const refusal = this.refusal(this.reasoning.faultIn(this.account, body));
    const step = refusal ?? (isSideRequest ? undefined : this.nextStep(body)) ?? say("Done.");
    const answer = typeof step === "function" ? await step() : step;
    if (!Array.isArray(answer))
      return Response.json({ error: { type: "invalid_request_error", message: answer.message } }, answer);
    const id = `resp_${++this.served}`;
    const input_tokens = USAGE.input + USAGE.cacheRead;
    const usage = {
      input_tokens,
      input_tokens_details: { cached_tokens: USAGE.cacheRead },
      output_tokens: USAGE.output,
      total_tokens: input_tokens + USAGE.output,
    };
    const output = answer.map((item, at) => ({
      id: `item_${id}_${at}`,
      ...(item.type.endsWith("_call") && { call_id: `call_${id}_${at}` }),
      ...item,
    }));
    this.reasoning.issue(this.account, output);
    const events = [
      { type: "response.created", response: { id } },
      ...output.map((item) => ({ type: "response.output_item.done", item })),
      { type: "response.completed", response: { id, usage } },
    ];
    const lines = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    return new Response(lines.join(""), { headers: { "content-type": "text/event-stream" } });
  }
}
