import { dirname } from "../../../git/platform/paths";
import { type Fields, fieldsOf, listOf, stringOf } from "../shared/fields";
import { type Headless, type HeadlessEvent, modelFlag, resultText } from "../shared/headless";
import { logPath } from "./settings";

function ending({ is_error, error, permission_denials }: Fields): HeadlessEvent[] {
  const denied = [...new Set(listOf(permission_denials).map((denial) => fieldsOf(denial).tool_name))].join(", ");
  const text = `Qwen Code's own settings did not allow: ${denied}. Change them with /permissions in Qwen Code.`;
  return [
    ...(denied ? [{ type: "notice", text } as const] : []),
    { type: "ended", outcome: is_error ? "failed" : "completed", error: stringOf(fieldsOf(error).message) },
  ];
}

function eventsOfBlock({ type, id, name, input, tool_use_id, is_error, content }: Fields): HeadlessEvent[] {
  if (type === "tool_use") return [{ type: "call", id: stringOf(id) ?? "", name: stringOf(name) ?? "", input }];
  if (type !== "tool_result") return [];
  return [{ type: "result", id: stringOf(tool_use_id) ?? "", isError: is_error === true, text: resultText(content) }];
}

function eventsOf(line: Fields): HeadlessEvent[] {
  // A sub-agent's messages are not this conversation's.
  if (line.parent_tool_use_id) return [];
  if (line.type === "result") return ending(line);
  const { text, thinking } = fieldsOf(fieldsOf(line.event).delta);
  if (typeof text === "string") return [{ type: "text", text }];
  if (typeof thinking === "string") return [{ type: "reasoning", text: thinking }];
  return listOf(fieldsOf(line.message).content).map(fieldsOf).flatMap(eventsOfBlock);
}

export const headless: Headless = {
  takes: /^(?:image\/|application\/pdf)/,

  /** Its only way to take a file is `@path`, within its folders. The one that is added holds nothing else. */
  start: ({ args, model, texts, files }) => ({
    args: [
      "--output-format=stream-json",
      "--include-partial-messages",
      ...modelFlag(model),
      ...args,
      ...(files[0] ? [`--include-directories=${dirname(files[0].path)}`] : []),
    ],
    input: [...texts, ...files.map(({ path }) => `@${path.replace(/[^\w/.-]/g, "\\$&")}`)].join("\n\n"),
  }),

  reader: () => (line) => eventsOf(fieldsOf(line)),

  findLog: logPath,
};
