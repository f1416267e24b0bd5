/**
 * One request to a model. The AI SDK's providers are called directly, without its `ai` package, so there is no gateway
 * to fall back on, no download of a URL and no telemetry.
 */
import type {
  JSONObject,
  LanguageModelV3,
  LanguageModelV3FunctionTool,
  LanguageModelV3Prompt,
  LanguageModelV3Usage,
  SharedV3ProviderMetadata,
} from "@ai-sdk/provider";
import { isFields } from "../../../git/base/schema";
import { preview } from "../../base/text";
import type { Usage } from "../../model/transcript";
import { diagnoseEnding } from "./error-table";
import { failureOf, ModelFailure, reportedFailure } from "./failure";
import type { Model } from "./models";
import { ReasoningEcho } from "./reasoning";

const MAX_TIMER_MS = 2 ** 31 - 1;
/**
 * The Anthropic protocol needs a limit on output tokens. The SDK knows the limits of Claude's models, and gives other
 * models too little.
 */
const OTHER_MODELS_OUTPUT = 16_384;

export type ReplyPart = (
  | { type: "text" | "reasoning"; text: string }
  | { type: "call"; id: string; name: string; json: string }
) & {
  /** What the provider wants back with this part, such as a signature. */
  metadata?: SharedV3ProviderMetadata;
};

export interface ModelReply {
  parts: ReplyPart[];
  usage: Usage;
  /** The fields in which an OpenAI-compatible server wants the reply's reasoning back. */
  echo: JSONObject;
  /** The reply ran into the model's limit on output. */
  isCutShort: boolean;
  isRefusal: boolean;
}

export interface ModelRequest {
  prompt: LanguageModelV3Prompt;
  tools?: LanguageModelV3FunctionTool[];
  signal?: AbortSignal;
  onText?(type: "text" | "reasoning", text: string): void;
}

/**
 * Follows no redirect, which would carry the key to a host that the user did not name. Bun's time-out is off, since
 * `streamReply` has its own.
 */
export const directFetch = Object.assign(
  (url: string | URL | Request, init?: RequestInit) => fetch(url, { ...init, redirect: "manual", timeout: false }),
  { preconnect: fetch.preconnect },
);

async function connect({ type, id, baseUrl: baseURL, apiKey }: Model): Promise<LanguageModelV3> {
  // The address and the key are always given, or the SDK would take them from the environment.
  if (type === "anthropic")
    return (await import("@ai-sdk/anthropic")).createAnthropic({ baseURL, apiKey: apiKey ?? "", fetch: directFetch })(
      id,
    );
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  // Named "google" for any server: only under that name does the SDK return a call's thought signature in the form in
  // which it sends one back.
  return createOpenAICompatible({ name: "google", baseURL, apiKey, includeUsage: true, fetch: directFetch })(id);
}

function usageOf({ inputTokens, outputTokens }: LanguageModelV3Usage): Usage {
  const { noCache = 0, cacheRead = 0, cacheWrite = 0 } = inputTokens;
  return { input: noCache, output: outputTokens.total ?? 0, cacheRead, cacheWrite };
}

export function timerMs(seconds: number): number {
  return Math.min(seconds * 1000, MAX_TIMER_MS);
}

function requireNormalEnding(model: Model, finishReason = ""): void {
  const diagnosis = diagnoseEnding(finishReason);
  if (diagnosis) throw new ModelFailure(diagnosis, `${model.name} broke off its reply: ${preview(finishReason)}`);
}

/** If the response does not come to its end, this throws a `ModelFailure`, or the signal's reason after a cancel. */
export async function streamReply(model: Model, { prompt, tools, signal, onText }: ModelRequest): Promise<ModelReply> {
  const api = await connect(model);
  const ended = new AbortController();
  const timer = setTimeout(() => ended.abort(), timerMs(model.timeoutSeconds));
  const parts: ReplyPart[] = [];
  const open = new Map<string, ReplyPart & { text: string }>();
  const echo = new ReasoningEcho();
  try {
    const abortSignal = signal ? AbortSignal.any([signal, ended.signal]) : ended.signal;
    const maxOutputTokens =
      model.type === "anthropic" && !model.id.includes("claude") ? OTHER_MODELS_OUTPUT : undefined;
    // Raw chunks are asked for so that a mere ping counts as a sign of life, and for what the SDK drops.
    const { stream } = await api.doStream({ prompt, tools, maxOutputTokens, abortSignal, includeRawChunks: true });
    for await (const event of stream) {
      abortSignal.throwIfAborted();
      timer.refresh();
      switch (event.type) {
        case "raw":
          if (isFields(event.rawValue) && event.rawValue.error)
            throw reportedFailure(model, undefined, JSON.stringify({ error: event.rawValue.error }));
          echo.add(event.rawValue);
          break;
        case "text-start":
        case "reasoning-start": {
          const type = event.type === "text-start" ? "text" : "reasoning";
          const part = { type, text: "", metadata: event.providerMetadata } as const;
          open.set(event.id, part);
          parts.push(part);
          break;
        }
        case "text-delta":
        case "reasoning-delta": {
          const part = open.get(event.id);
          if (!part) break;
          part.text += event.delta;
          part.metadata = event.providerMetadata ?? part.metadata;
          if (event.delta) onText?.(event.type === "text-delta" ? "text" : "reasoning", event.delta);
          break;
        }
        case "tool-call": {
          const { toolCallId: id, toolName: name, input: json, providerMetadata: metadata } = event;
          parts.push({ type: "call", id, name, json, metadata });
          break;
        }
        case "error":
          throw event.error;
        case "finish": {
          const { unified, raw } = event.finishReason;
          requireNormalEnding(model, raw);
          const usage = usageOf(event.usage);
          return {
            parts,
            usage,
            echo: echo.fields(),
            isCutShort: unified === "length",
            isRefusal: unified === "content-filter",
          };
        }
      }
    }
    throw new Error("The stream ended early.");
  } catch (error) {
    signal?.throwIfAborted();
    if (!ended.signal.aborted) throw failureOf(model, error);
    throw new ModelFailure(
      { code: "timeout" },
      `${model.name} was silent for ${model.timeoutSeconds} s (engine.responseTimeout).`,
    );
  } finally {
    clearTimeout(timer);
    ended.abort();
  }
}
