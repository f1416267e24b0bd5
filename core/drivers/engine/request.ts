import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../../base/errors";
import type { Usage } from "../../model/transcript";
import { ModelFailure } from "./failure";
import type { Model } from "./models";
import { type ModelReply, type ModelRequest, streamReply, timerMs } from "./stream";

const RETRIES = 4;
const FIRST_WAIT_MS = 500;

export interface RetriedRequest extends ModelRequest {
  /** Called before another attempt. Whatever the failed attempt streamed is to be discarded. */
  onRetry?(notice: string): void;
}

/** Retries after a temporary failure, and never sooner than the server asked. */
export async function requestReply(model: Model, request: RetriedRequest): Promise<ModelReply> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await streamReply(model, request);
    } catch (error) {
      if (!(error instanceof ModelFailure) || error.remedy !== "retry" || attempt === RETRIES) throw error;
      // The jitter keeps the turns of a fan-out from coming back together.
      const wait = error.wait ?? FIRST_WAIT_MS * 2 ** attempt * (1 - Math.random() / 4);
      const seconds = Math.ceil(wait / 1000);
      if (wait > timerMs(model.timeoutSeconds))
        throw new ModelFailure(error, `${error.message} (it asks for a wait of ${seconds} s)`);
      request.onRetry?.(`${error.message} (retry ${attempt + 1} of ${RETRIES} in ${seconds} s)`);
      await sleep(wait, undefined, { signal: request.signal });
    }
  }
}

export type RequestOptions = Pick<RetriedRequest, "signal" | "onRetry">;

/** A model's answer to one text, without tools. */
export async function ask(
  model: Model,
  instructions: string,
  text: string,
  options: RequestOptions,
): Promise<{ text: string; usage: Usage }> {
  const { parts, usage, isRefusal } = await requestReply(model, {
    ...options,
    prompt: [
      { role: "system", content: instructions },
      { role: "user", content: [{ type: "text", text }] },
    ],
  });
  const whole = parts.map((part) => (part.type === "text" ? part.text : "")).join("");
  // Some local servers leave a model's reasoning in its answer.
  const answer = whole.replace(/^\s*<think>[\s\S]*?<\/think>/, "").trim();
  if (!answer || isRefusal) throw new ModelFailure({ code: "refused" }, `${model.name} gave no answer.`);
  return { text: answer, usage };
}

/** For `.catch` in a command that runs no turn, such as `recap`: turns a model's failure into an error for the user. */
export function refuseOnFailure(error: unknown): never {
  if (!(error instanceof ModelFailure)) throw error;
  const hint =
    error.remedy === "retry"
      ? "Check that its server is up, or try again later."
      : "Check the engine's settings and key.";
  throw new UserError("io", error.message, hint);
}
