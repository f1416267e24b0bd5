import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../../base/errors";
import type { Usage } from "../../model/transcript";
import { ModelFailure } from "./failure";
import type { Model } from "./models";
import { type ModelRequest, type Reply, streamReply, timerMs } from "./stream";

const RETRIES = 4;
const FIRST_WAIT_MS = 500;

export interface PatientRequest extends ModelRequest {
  /** What was streamed so far is void. */
  onRetry?(notice: string): void;
}

/** Asks again after a failure that may pass, and never sooner than the server said. */
export async function requestReply(model: Model, request: PatientRequest): Promise<Reply> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await streamReply(model, request);
    } catch (error) {
      if (!(error instanceof ModelFailure) || !error.mayPass || attempt === RETRIES) throw error;
      // The jitter keeps the turns of a fan-out from coming back together.
      const wait = error.wait ?? FIRST_WAIT_MS * 2 ** attempt * (1 - Math.random() / 4);
      const seconds = Math.ceil(wait / 1000);
      if (wait > timerMs(model.patience))
        throw new ModelFailure(error.code, `${error.message} (it asks for a wait of ${seconds} s)`);
      request.onRetry?.(`${error.message} (retry ${attempt + 1} of ${RETRIES} in ${seconds} s)`);
      await sleep(wait, undefined, { signal: request.signal });
    }
  }
}

export type Asking = Pick<PatientRequest, "signal" | "onRetry">;

/** A model's answer to one text, without tools. */
export async function ask(
  model: Model,
  instructions: string,
  text: string,
  asking: Asking,
): Promise<{ text: string; usage: Usage }> {
  const { parts, usage, isRefusal } = await requestReply(model, {
    ...asking,
    prompt: [
      { role: "system", content: instructions },
      { role: "user", content: [{ type: "text", text }] },
    ],
  });
  const whole = parts.map((part) => (part.type === "text" ? part.text : "")).join("");
  // Some local servers leave a model's reasoning in its answer.
  const answer = whole.replace(/^\s*<think>[\s\S]*?<\/think>/, "").trim();
  if (!answer || isRefusal) throw new ModelFailure("refused", `${model.name} gave no answer.`);
  return { text: answer, usage };
}

/** Outside a turn, a model's failure is the command's. */
export function refuseOnFailure(error: unknown): never {
  if (!(error instanceof ModelFailure)) throw error;
  const hint = error.mayPass
    ? "Check that its server is up, or try again later."
    : "Check the engine's settings and key.";
  throw new UserError("io", error.message, hint);
}
