/** Reads hooks that follow Claude Code's events and fields, for an agent that is recorded without its log. */
import * as is from "../../../git/base/schema";
import type { Signal, ToolCall } from "./adapter";
import { type Fields, fieldsOf, nonEmptyStringOf } from "./fields";
import { checkPayload, commandHookFields } from "./payload";

export interface Tools {
  /** Those that never write in the worktree. Any other may. */
  reading: readonly string[];
  /** Those that write just the file that their input names, and the fields in which it may do so. */
  editing: readonly string[];
  pathFields: readonly string[];
  shell: string;
}

function callOf(tool: string, id: string | undefined, input: Fields, tools: Tools): ToolCall {
  const paths = tools.editing.includes(tool) ? tools.pathFields.map((field) => nonEmptyStringOf(input[field])) : [];
  const file = paths.find(Boolean);
  // A call's start and end both have its input, so that stands in where there is no id.
  const standIn = () => `${tool}-${Bun.hash(JSON.stringify(input)).toString(36)}`;
  return { id: id ?? standIn(), tool, isCommand: tool === tools.shell, files: file ? [file] : undefined };
}

export function parsePlainHook(value: unknown, tools: Tools): Signal | undefined {
  const text = is.nullish(is.string());
  const payload = checkPayload(is.object({ ...commandHookFields(), tool_use_id: text }), value);
  const { hook_event_name: event, session_id: nativeId, cwd, prompt, tool_name, tool_use_id, tool_input } = payload;
  const common = { nativeId, cwd };
  switch (event) {
    case "UserPromptSubmit":
      if (typeof prompt !== "string") throw new Error("the payload has no valid prompt");
      return { ...common, type: "prompt", text: prompt };
    case "PreToolUse":
    case "PostToolUse":
    case "PostToolUseFailure": {
      if (!tool_name || tools.reading.includes(tool_name)) return undefined;
      const call = callOf(tool_name, tool_use_id ?? undefined, fieldsOf(tool_input), tools);
      return { ...common, type: event === "PreToolUse" ? "before_call" : "after_call", call };
    }
    case "Stop":
      return { ...common, type: "stop", outcome: "completed" };
    case "SessionEnd":
      return { ...common, type: "exit" };
    default:
      return undefined;
  }
}
