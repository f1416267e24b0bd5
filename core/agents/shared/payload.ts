import * as is from "../../../git/base/schema";

/** The error names the field at fault, and never quotes the payload, since it goes to a log. */
export function checkPayload<T>(schema: is.Parser<T>, value: unknown): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new Error(`the payload has no valid ${parsed.error.issues[0]?.path.join(".") || "object"}`);
}

/** The fields that the command hooks of Claude Code, Codex and Gemini CLI all send. */
export function commandHookFields() {
  const text = is.nullish(is.string());
  const required = is.nonEmpty();
  const tool = { tool_name: text, tool_input: is.optional(is.unknown()) };
  return {
    hook_event_name: is.string(),
    session_id: required,
    cwd: required,
    transcript_path: text,
    prompt: text,
    ...tool,
  };
}
