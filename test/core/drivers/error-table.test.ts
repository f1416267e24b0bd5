import { expect, test } from "bun:test";
import { diagnoseEnding } from "../../../core/drivers/engine/error-table";
import { reportedFailure } from "../../../core/drivers/engine/failure";

const SERVER = { name: "p/m", type: "openai-compatible", baseUrl: "http://127.0.0.1", timeoutSeconds: 1 } as const;
const IN_STREAM = undefined;

const body = (message: string, more: object = {}) => JSON.stringify({ error: { message, ...more } }, null, 2);
const failure = (status: number | undefined, text: string) => reportedFailure(SERVER, status, text);

test.each([
  ["Anthropic", 400, body("prompt is too long: 210000 tokens > 200000 maximum")],
  ["Anthropic, with the output", 400, body("input length and `max_tokens` exceed context limit: 9 + 9 > 9")],
  ["OpenAI", 400, body("This model's maximum context length is 8192 tokens.")],
  ["Gemini", 400, `[${body("The input token count (9) exceeds the maximum number of tokens allowed (8).")}]`],
  ["xAI", 400, '{"code":"Invalid argument","error":"This model\'s maximum prompt length is 8."}'],
  ["Groq", 400, body("Please reduce the length of the messages or completion.")],
  ["Kimi", 400, body("Your request exceeded model token limit: 8")],
  ["Copilot", 400, body("prompt token count of 9 exceeds the limit of 8")],
  ["Qwen", 400, body("Range of input length should be [1, 8]")],
  ["Bedrock", 400, '{"message":"Input is too long for requested model."}'],
  ["a code alone", 400, body("Zu viel", { code: "context_length_exceeded" })],
  ["a proxy", 413, "<html>nginx</html>"],
  ["a minute's allowance", 429, body("Request too large for m on tokens per min", { code: "rate_limit_exceeded" })],
  ["a server that calls it its own fault", 500, body("the request exceeds the available context size")],
  ["llama.cpp's stream", IN_STREAM, body("No room", { code: 400, type: "exceed_context_size_error" })],
  ["LM Studio's stream", IN_STREAM, '{"error":"The prompt is greater than the context length"}'],
])("a full context leads to compaction: %s", (_, status, text) => {
  expect(failure(status, text)).toMatchObject({ code: "context_full", remedy: "compact" });
});

test.each([
  [429, body("You exceeded your current quota", { code: "insufficient_quota" }), "quota", undefined],
  [429, body("Suspended", { type: "exceeded_current_quota_error" }), "quota", undefined],
  [400, body("Your credit balance is too low to access the API."), "quota", undefined],
  [402, body("Pay"), "quota", undefined],
  [IN_STREAM, body("Out", { type: "insufficient_quota" }), "quota", undefined],
  [429, body("You exceeded your current quota", { status: "RESOURCE_EXHAUSTED" }), "rate_limit", "retry"],
  [429, body("Too many tokens, please wait before trying again."), "rate_limit", "retry"],
  [IN_STREAM, body("Slow down", { code: 429 }), "rate_limit", "retry"],
  [401, body("Bad key"), "auth", undefined],
  [403, "", "auth", undefined],
  [408, "", "server", "retry"],
  [504, "The upstream took too long", "server", "retry"],
  [529, body("Overloaded", { type: "overloaded_error" }), "server", "retry"],
  [IN_STREAM, body("Overloaded", { type: "overloaded_error" }), "server", "retry"],
  [IN_STREAM, body("Provider disconnected", { code: "502" }), "server", "retry"],
  [IN_STREAM, body("Something"), "server", "retry"],
  [IN_STREAM, body("Bad tool", { type: "invalid_request_error" }), "refused", undefined],
  [IN_STREAM, body("Bad tool", { code: 400 }), "refused", undefined],
  [400, body("Invalid 'tools[0].name': string too long"), "refused", undefined],
  [404, body("No such model"), "refused", undefined],
  [307, "", "refused", undefined],
  [400, body("property 'reasoning_content' is unsupported"), "refused", "drop_reasoning"],
  [400, '{"message":"property \'messages.2.assistant.reasoning\' is unsupported"}', "refused", "drop_reasoning"],
  [
    422,
    '{"detail":[{"loc":["reasoning_content"],"msg":"Extra inputs are not permitted"}]}',
    "refused",
    "drop_reasoning",
  ],
  [400, body("The `reasoning_content` in the thinking mode must be passed back."), "refused", "send_reasoning"],
  [400, body("thinking is enabled but reasoning_content is missing in a message"), "refused", "send_reasoning"],
  [400, body("Missing `reasoning_content` field in the assistant message"), "refused", "send_reasoning"],
])("%p with %j is %s, and its remedy %p", (status, text, code, remedy) => {
  const found = failure(status, text);
  expect([found.code, found.remedy]).toEqual([code, remedy]);
});

test.each([
  ["error", { code: "server" }],
  ["function_call_filter: MALFORMED_FUNCTION_CALL", { code: "server" }],
  ["insufficient_system_resource", { code: "server", remedy: "retry" }],
  ["model_context_window_exceeded", { code: "context_full", remedy: "compact" }],
  ["stop", undefined],
  ["eos", undefined],
  ["", undefined],
])("the finish reason %j means %j", (reason, diagnosis) => {
  expect<unknown>(diagnoseEnding(reason)).toEqual(diagnosis);
});

test.each([
  [400, body("No."), "p/m answered 400: No."],
  [400, `[${body("No.")}]`, "p/m answered 400: No."],
  [400, '{"message":"No."}', "p/m answered 400: No."],
  [502, "Bad\n\u001b[31mgateway", "p/m answered 502: Bad gateway"],
  [IN_STREAM, '{"error":"No."}', "p/m broke off with an error: No."],
])("%p with %j is shown as %j", (status, text, message) => {
  expect(failure(status, text).message).toBe(message);
});
