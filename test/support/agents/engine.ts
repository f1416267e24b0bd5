import type { Item } from "../../../core/model/transcript";
import { type Files, type Result, type Sandbox, sandbox } from "../sandbox";
import { start } from "../scenarios/sending";
import { type ChatBody, faultIn, historyIn, type Protocol, type Said, WIRE } from "./chat-protocols";
import { type Block, eventStream, say } from "./model-server";
import { ScriptedServer } from "./scripted-server";

export { call, say, think } from "./model-server";

export const DUMMY_KEY = "dummy-key-for-loopback";

export type Answer =
  | Block[]
  | { status: number; message: string; code?: string; headers?: Record<string, string> }
  /** The stream as a server of the OpenAI protocol sends it. */
  | { chunks: object[] }
  /** These blocks without the response's end. Then the stream closes, or with `stalls` stays open and silent. */
  | { cut: Block[]; stalls?: true };
/** A function runs when its request arrives, so a test can act, or hold the answer back, at that moment. */
export type Step = Answer | (() => Answer | Promise<Answer>);

export interface ChatRequest {
  at: number;
  model: string;
  key: string | undefined;
  tools: string[];
  system: string;
  history: Said[];
  body: ChatBody;
}

/**
 * A model on loopback for the built-in engine. Each request uses up the next step of the script that the newest
 * scripted prompt names. A history that a real API would refuse is refused here too.
 */
export class ChatServer extends ScriptedServer<Step> {
  readonly requests: ChatRequest[] = [];
  /** For requests without tools: summaries, recaps and titles. */
  readonly asides: Step[] = [];
  /** A vendor's own rule. It gives the words with which a request is refused. */
  rule: (body: ChatBody) => string | false = () => false;

  constructor(readonly protocol: Protocol = "anthropic") {
    super();
  }

  /** Makes this server the user's only provider. `engine` adds to that section, and `rest` to the file. */
  configure(repo: Sandbox, engine: object = {}, rest: object = {}): void {
    const providers = { test: { type: this.protocol, baseUrl: this.url, apiKeyEnv: "TEST_MODEL_KEY" } };
    const config = { engine: { model: "test/main", smallModel: "test/small", providers, ...engine }, ...rest };
    repo.write({ [`${repo.home}/.config/mendcode/config.yaml`]: JSON.stringify(config) });
    repo.env.TEST_MODEL_KEY = DUMMY_KEY;
  }

  /** The history of the newest request, a line for each piece. */
  get lastHistory(): string[] {
    return this.requests.at(-1)?.history.map(({ role, text }) => `${role}: ${text}`) ?? [];
  }

  private nextStep({ tools, history }: ChatRequest): Step | undefined {
    if (tools.length === 0) return this.asides.shift();
    for (const { role, text } of history.toReversed())
      for (const [prompt, steps] of this.scripts) if (role === "user" && text.includes(prompt)) return steps.shift();
    return undefined;
  }

  protected async answer(incoming: Request): Promise<Response> {
    const { path, events } = WIRE[this.protocol];
    if (new URL(incoming.url).pathname !== path) return new Response(null, { status: 404 });
    const body = (await incoming.json()) as ChatBody;
    const [system, ...history] = historyIn(body);
    const request = {
      at: Date.now(),
      model: body.model,
      key: incoming.headers.get("x-api-key") ?? incoming.headers.get("authorization")?.replace("Bearer ", ""),
      tools: body.tools?.map((tool) => tool.name ?? tool.function?.name ?? "") ?? [],
      system: system?.text ?? "",
      history,
      body,
    };
    const id = `msg_${this.requests.push(request)}`;
    const fault = faultIn(history);
    const refusal = this.refusal(fault ?? (this.rule(body) || undefined));
    const step: Step = refusal ?? this.nextStep(request) ?? say("Done.");
    const answer = typeof step === "function" ? await step() : step;
    if (Array.isArray(answer)) return eventStream(events(id, body.model, answer));
    if ("chunks" in answer) return eventStream(answer.chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`));
    if ("status" in answer) {
      const { message, code } = answer;
      return Response.json({ type: "error", error: { type: "scripted", message, code } }, answer);
    }
    const opening = events(id, body.model, answer.cut).slice(0, -2);
    if (!answer.stalls) return eventStream(opening);
    const open = new ReadableStream({ start: (stream) => stream.enqueue(Buffer.from(opening.join(""))) });
    return new Response(open, { headers: { "content-type": "text/event-stream" } });
  }
}

/** Runs mendcode without blocking this process, whose server has to answer it. */
export function runAsync(repo: Sandbox, ...args: string[]): Promise<Result> {
  return start(repo, ...args).done;
}

/** A repository whose user has a scripted model, and nothing else, to send to. */
export function engineSite(protocol: Protocol = "anthropic", files: Files = { "a.txt": "one\n" }, engine: object = {}) {
  const repo = sandbox(files);
  const model = new ChatServer(protocol);
  model.configure(repo, engine, { edit: { enabled: true } });
  const json = async (...args: string[]) => JSON.parse((await runAsync(repo, "--json", ...args)).stdout);
  return {
    repo,
    model,
    json,
    /** One turn, with everything allowed, that the model answers with these steps. */
    send(prompt: string, ...steps: Step[]) {
      model.script(prompt, ...steps);
      return json("send", prompt, "--agent", "builtin", "--allow", "write,command");
    },
    /** The status and text of each call in the newest turn. */
    results(): [string, string][] {
      const { items }: { items: Item[] } = repo.json("show");
      return items.filter(({ kind }) => kind === "tool").map(({ status, text }) => [status, text]);
    },
    [Symbol.dispose]() {
      model[Symbol.dispose]();
      repo[Symbol.dispose]();
    },
  };
}
