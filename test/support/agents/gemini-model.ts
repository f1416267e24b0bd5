import { ScriptedServer } from "./scripted-server";
import { ThoughtSignatures } from "./vendor-rules";

export interface Part {
  text?: string;
  thought?: boolean;
  functionCall?: { name: string; args: object };
  inlineData?: { mimeType: string; data: string };
}

/** One answer of the model: a reply, or the API's refusal. */
export type Answer = Part[] | { status: number; message: string };
/** A function runs when the agent asks for that step, so a test can hold the answer back. */
export type Step = Answer | (() => Promise<Answer>);

interface ModelRequest {
  contents: { role: string; parts: Part[] }[];
  tools?: { functionDeclarations?: unknown[] }[];
}

/** What every reply claims to have cost, in mendcode's terms. */
export const USAGE = { input: 93, output: 25, cacheRead: 7, cacheWrite: 0 };
const usageMetadata = {
  promptTokenCount: 100,
  cachedContentTokenCount: 7,
  candidatesTokenCount: 20,
  thoughtsTokenCount: 5,
};
export const SUMMARY = "<state_snapshot>The story so far.</state_snapshot>";

export const say = (text: string): Part[] => [{ text }];
export const think = (text: string): Part[] => [{ text, thought: true }];
export const call = (name: string, args: object): Part[] => [{ functionCall: { name, args } }];

/** A model on loopback that speaks the generateContent API and answers from a script. */
export class GeminiModel extends ScriptedServer<Step> {
  /** Those that offer tools. The rest are for summaries and the like. */
  readonly requests: ModelRequest[] = [];
  /** The prompt tokens that replies claim. A large number makes Gemini CLI compact. */
  promptTokens = usageMetadata.promptTokenCount;
  private readonly signatures = new ThoughtSignatures();

  /** The conversation that the model was last sent. */
  get seen(): string {
    return JSON.stringify(this.requests.at(-1)?.contents);
  }

  private stepFor({ contents }: ModelRequest): Step | undefined {
    let replies = 0;
    for (const { role, parts } of contents.toReversed()) {
      if (role === "model") replies++;
      for (const { text } of role === "user" ? parts.toReversed() : []) {
        for (const [prompt, steps] of this.scripts)
          if (text?.includes(prompt) && !text.startsWith("<hook_context")) return steps[replies];
      }
    }
    return undefined;
  }

  protected async answer(request: Request): Promise<Response> {
    const [, model = "", method] = /([^/]+):(\w+)$/.exec(new URL(request.url).pathname) ?? [];
    if (method === "countTokens") return Response.json({ totalTokens: 100 });
    if (!method) return new Response(null, { status: 404 });
    const body = (await request.json()) as ModelRequest;
    const isAgents = body.tools?.some(({ functionDeclarations }) => functionDeclarations?.length);
    if (isAgents) this.requests.push(body);
    const refusal = this.refusal(this.signatures.faultIn(this.account, model, body));
    const step = refusal ?? (isAgents ? (this.stepFor(body) ?? say("Done.")) : say(SUMMARY));
    const answer = typeof step === "function" ? await step() : step;
    if (!Array.isArray(answer)) {
      const error = { code: answer.status, message: answer.message, status: "INVALID_ARGUMENT" };
      return Response.json({ error }, { status: answer.status });
    }
    const reply = {
      candidates: [
        { content: { role: "model", parts: this.signatures.issue(this.account, answer) }, finishReason: "STOP" },
      ],
      usageMetadata: { ...usageMetadata, promptTokenCount: this.promptTokens },
    };
    if (method === "generateContent") return Response.json(reply);
    return new Response(`data: ${JSON.stringify(reply)}\n\n`, { headers: { "content-type": "text/event-stream" } });
  }
}
