import { fieldsOf, stringOf } from "../shared/fields";
import { type Headless, type HeadlessEvent, modelFlag } from "../shared/headless";
import { logOf } from "./folders";

const REFUSAL = "Copilot CLI's own settings did not allow that call. Allow the tool for this folder in Copilot CLI.";

/** Its output is the rows of its log, with more between them. */
function reader(): (line: unknown) => HeadlessEvent[] {
  const streamed = new Set<unknown>();
  let error: string | undefined;
  return (line) => {
    const { type, data: fields, agentId, exitCode } = fieldsOf(line);
    const data = fieldsOf(fields);
    const id = stringOf(data.toolCallId) ?? "";
    switch (agentId ? undefined : type) {
      case "assistant.message_delta":
        streamed.add(data.messageId);
        return [{ type: "text", text: stringOf(data.deltaContent) ?? "" }];
      case "assistant.message":
        return streamed.has(data.messageId) || !data.content ? [] : [{ type: "text", text: String(data.content) }];
      case "tool.execution_start":
        return [{ type: "call", id, name: stringOf(data.toolName) ?? "", input: data.arguments }];
      case "tool.execution_complete": {
        const { code, message } = fieldsOf(data.error);
        const text = stringOf(message ?? fieldsOf(data.result).content) ?? "";
        const result = { type: "result", id, isError: !data.success, text } as const;
        return code === "denied" ? [result, { type: "notice", text: REFUSAL }] : [result];
      }
      case "session.info":
        return data.infoType === "model_retry" ? [{ type: "notice", text: stringOf(data.message) ?? "" }] : [];
      case "session.error":
        error = stringOf(data.message);
        return [];
      case "result":
        return [exitCode === 0 ? { type: "ended", outcome: "completed" } : { type: "ended", outcome: "failed", error }];
      default:
        return [];
    }
  };
}

export const headless: Headless = {
  takes: /^(?:image\/|application\/pdf)/,
  start: ({ args, model, texts, files }) => ({
    args: ["--output-format=json", ...modelFlag(model), ...args, ...files.map(({ path }) => `--attachment=${path}`)],
    input: texts.join("\n\n"),
  }),
  reader,
  findLog: (nativeId, { env }) => logOf(nativeId, env),
};
