import { APICallError } from "@ai-sdk/provider";
import * as z from "zod/mini";
import { messageOf } from "../../base/errors";
import { preview } from "../../base/text";
import { SECRET_MARKER } from "../../secrets/markers";
import type { Model } from "./models";

const Reported = z.object({ message: z.string() });
const CONTEXT_FULL = /too long|context[ _](?:length|size|window|limit)|too many tokens/i;

type FailureCode = "auth" | "rate_limit" | "context_full" | "refused" | "server" | "network" | "timeout";

/** A request that brought no whole response. */
export class ModelFailure extends Error {
  constructor(
    readonly code: FailureCode,
    message: string,
    /** How many milliseconds the server asked us to wait. */
    readonly wait?: number,
  ) {
    super(message);
  }

  get isTemporary(): boolean {
    return this.code === "rate_limit" || this.code === "server" || this.code === "network";
  }
}

function askedWait(headers: Record<string, string> = {}): number | undefined {
  const after = headers["retry-after"] ?? "";
  const readings = [Number(headers["retry-after-ms"] || Number.NaN), Number(after || Number.NaN) * 1000];
  const wait = [...readings, Date.parse(after) - Date.now()].find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

function codeOf(status: number, reason: string): FailureCode {
  if (status === 401 || status === 403) return "auth";
  if (status === 429) return "rate_limit";
  if (status === 413 || CONTEXT_FULL.test(reason)) return "context_full";
  return status === 408 || status >= 500 ? "server" : "refused";
}

export function failureOf({ name, apiKey, baseUrl }: Model, error: unknown): ModelFailure {
  const call = APICallError.isInstance(error) ? error : undefined;
  const status = call?.statusCode ?? 0;
  const said = (!call?.data && status >= 300 && call?.responseBody) || Reported.safeParse(error).data?.message;
  const reason = said ?? messageOf(error);
  // Some servers repeat the key in their refusal.
  const shown = preview(apiKey ? reason.replaceAll(apiKey, SECRET_MARKER) : reason, 400);
  if (status >= 300) {
    const message = `${name} answered ${status}: ${shown}`;
    return new ModelFailure(codeOf(status, reason), message, askedWait(call?.responseHeaders));
  }
  // An error with a status of 2xx means that the body broke off. The library's message for that explains nothing.
  const why = status === 0 ? shown : "The connection was lost.";
  return new ModelFailure("network", `No whole response came from ${name} at ${new URL(baseUrl).host}: ${why}`);
}
