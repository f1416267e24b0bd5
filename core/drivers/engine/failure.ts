/** Reads a failure out of what a server sent, and words it for the user. `error-table.ts` says what it means. */
import { APICallError } from "@ai-sdk/provider";
import { isFields } from "../../../git/base/schema";
import { messageOf } from "../../base/errors";
import { preview } from "../../base/text";
import { SECRET_MARKER } from "../../secrets/markers";
import { type Diagnosis, diagnose, type FailureCode, type Remedy } from "./error-table";
import type { Server } from "./models";

const SHOWN_LENGTH = 400;
/** How much of an error's body is searched for its cause. */
const SEARCHED_LENGTH = 8000;

/** A request that brought no whole response. */
export class ModelFailure extends Error {
  readonly code: FailureCode;
  readonly remedy: Remedy | undefined;

  constructor(
    { code, remedy }: Diagnosis,
    message: string,
    /** How many milliseconds the server asked us to wait. */
    readonly wait?: number,
  ) {
    super(message);
    this.code = code;
    this.remedy = remedy;
  }
}

export function remedyFor(error: unknown): Remedy | undefined {
  return error instanceof ModelFailure ? error.remedy : undefined;
}

function askedWait(headers: Record<string, string> = {}): number | undefined {
  const after = headers["retry-after"] ?? "";
  const readings = [Number(headers["retry-after-ms"] || Number.NaN), Number(after || Number.NaN) * 1000];
  const wait = [...readings, Date.parse(after) - Date.now()].find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

/** Some servers repeat the key in their refusal. */
function shown({ apiKey }: Server, reason: string): string {
  return preview(apiKey ? reason.replaceAll(apiKey, SECRET_MARKER) : reason, SHOWN_LENGTH);
}

/** Most servers put the error under `error`, as an object or a text. Some leave it bare, and Gemini sends a list. */
function errorIn(body: string): Record<string, unknown> {
  const [document] = Bun.JSONL.parseChunk(body).values.flat();
  const error = isFields(document) ? (document.error ?? document) : undefined;
  return isFields(error) ? error : { message: error };
}

/** `status` is that of the response. It is undefined for an error inside a stream, whose response began with 200. */
export function reportedFailure(
  server: Server,
  status: number | undefined,
  body: string,
  headers?: Record<string, string>,
): ModelFailure {
  const error = errorIn(body);
  const labels = [error.code, error.type, error.status];
  const ownStatus = labels.map(Number).find((number) => number >= 400 && number < 600);
  const diagnosis = diagnose({
    status: status ?? ownStatus,
    codes: labels.filter((label) => typeof label === "string"),
    body: body.slice(0, SEARCHED_LENGTH),
  });
  const reason = shown(server, typeof error.message === "string" ? error.message : body);
  const what = status === undefined ? "broke off with an error" : `answered ${status}`;
  return new ModelFailure(diagnosis, `${server.name} ${what}: ${reason}`, askedWait(headers));
}

/** For whatever a request has thrown. */
export function failureOf(server: Server, error: unknown): ModelFailure {
  if (error instanceof ModelFailure) return error;
  const call = APICallError.isInstance(error) ? error : undefined;
  const status = call?.statusCode ?? 0;
  if (call && status >= 300)
    return reportedFailure(server, status, call.responseBody || call.message, call.responseHeaders);
  // An error with a status of 2xx means that the body broke off. The library's message for that explains nothing.
  const why = status === 0 ? shown(server, messageOf(error)) : "The connection was lost.";
  return new ModelFailure(
    { code: "network", remedy: "retry" },
    `No whole response came from ${server.name} at ${new URL(server.baseUrl).host}: ${why}`,
  );
}
