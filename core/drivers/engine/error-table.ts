/** What a server's error means, and what the engine does about it. Every vendor's codes and words are in this file. */

export type FailureCode =
  "auth" | "quota" | "rate_limit" | "context_full" | "refused" | "server" | "network" | "timeout";

/** `drop_reasoning` and `send_reasoning` repeat the request with none of the model's reasoning, or with all of it. */
export type Remedy = "retry" | "compact" | "drop_reasoning" | "send_reasoning";

export interface Diagnosis {
  code: FailureCode;
  /** Without one, the turn fails at once. */
  remedy?: Remedy;
}

export interface ServerError {
  /** Absent for an error inside a stream, unless it names a status itself. */
  status?: number;
  /** The body's `code`, `type` and `status`, where they are words. */
  codes: readonly string[];
  body: string;
}

/** An error fits a row if it has any one of the row's statuses, codes or words. */
interface Row extends Diagnosis {
  statuses?: readonly number[];
  codes?: readonly string[];
  words?: readonly RegExp[];
  /** The finish reasons of a stream that broke off for this cause. */
  endings?: readonly string[];
}

/** The first row that fits counts. Rows that know a cause come before those that go by the status alone. */
const TABLE: readonly Row[] = [
  {
    // OpenAI sends this as a 429, and Anthropic as a 400. Gemini says "exceeded your current quota" of a limit that
    // passes in a minute, so those words prove nothing.
    code: "quota",
    statuses: [402],
    codes: ["insufficient_quota", "billing_error", "billing_hard_limit_reached", "exceeded_current_quota_error"],
    words: [/credit balance is too low/i, /insufficient (?:balance|credits)/i],
  },
  { code: "auth", statuses: [401, 403], codes: ["authentication_error", "permission_error", "invalid_api_key"] },
  {
    // A request that is larger than a whole minute's allowance comes as a rate limit, but no wait lets it through.
    code: "context_full",
    remedy: "compact",
    statuses: [413],
    codes: ["context_length_exceeded", "exceed_context_size_error", "model_max_prompt_tokens_exceeded"],
    words: [/request too large/i],
    endings: ["model_context_window_exceeded"],
  },
  { code: "rate_limit", remedy: "retry", statuses: [429], codes: ["rate_limit_error", "rate_limit_exceeded"] },
  {
    code: "refused",
    remedy: "send_reasoning",
    words: [
      /reasoning_content\b.{0,60}must be passed back/i, // DeepSeek
      /reasoning_content\W{1,3}is missing|missing\W{1,3}reasoning_content/i, // Kimi, and DeepSeek's older words
    ],
  },
  {
    code: "refused",
    remedy: "drop_reasoning",
    words: [
      /\breasoning(?:_content|_details)?\W{1,4}is (?:unsupported|not (?:supported|allowed))/i, // Groq, Cerebras
      /\breasoning(?:_content|_details)?\b.{0,40}extra inputs are not permitted/i, // Mistral, Databricks
      /(?:unknown|unrecognized|extra inputs are not permitted).{0,60}\breasoning(?:_content|_details)?\b/i,
    ],
  },
  {
    code: "context_full",
    remedy: "compact",
    words: [
      /context[ _](?:length|size|window|limit)/i, // OpenAI, OpenRouter, Mistral, vLLM, llama.cpp, LM Studio
      /(?:prompt|input|request|conversation|messages?|length) (?:is |was |are )?too long/i, // Anthropic, Bedrock
      /too many (?:input )?tokens/i,
      /token count.{0,40}exceeds the (?:maximum|limit)/i, // Gemini, Copilot
      /maximum prompt length/i, // xAI
      /reduce the length of the messages/i, // Groq, Cerebras
      /exceeded model token limit/i, // Kimi
      /range of input length/i, // Qwen
    ],
  },
  {
    code: "server",
    remedy: "retry",
    statuses: [408],
    codes: ["overloaded_error", "api_error", "server_error"],
    endings: ["insufficient_system_resource", "network_error"],
  },
  { code: "server", endings: ["error", "malformed_function_call"] },
  { code: "refused", endings: ["sensitive"] },
];

export function diagnose({ status, codes, body }: ServerError): Diagnosis {
  const row = TABLE.find(
    (row) =>
      row.statuses?.some((known) => known === status) ||
      row.codes?.some((known) => codes.includes(known)) ||
      row.words?.some((known) => known.test(body)),
  );
  if (row) return { code: row.code, remedy: row.remedy };
  const isServersFault = status === undefined ? !codes.includes("invalid_request_error") : status >= 500;
  return isServersFault ? { code: "server", remedy: "retry" } : { code: "refused" };
}

/**
 * Undefined if the finish reason is no error. Servers have many words for a normal end, so an unknown one is normal.
 * Gemini puts a prefix before its own, as in `function_call_filter: MALFORMED_FUNCTION_CALL`.
 */
export function diagnoseEnding(finishReason: string): Diagnosis | undefined {
  const ending = finishReason.toLowerCase().replace(/^.*: /, "");
  const row = TABLE.find(({ endings }) => endings?.includes(ending));
  return row && { code: row.code, remedy: row.remedy };
}
