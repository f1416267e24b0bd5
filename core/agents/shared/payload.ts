import * as is from "../../../git/base/schema";

/**
 * The error names the field at fault. It never quotes the payload, which may hold secrets, because a hook's errors are
 * logged.
 */
export function checkPayload<T>(schema: is.Parser<T>, value: unknown): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new Error(`the payload has no valid ${parsed.error.issues[0]?.path.join(".") || "object"}`);
}

type OptionalText = is.Schema<string | null | undefined>;

type CommandHookFields = {
  hook_event_name: is.Schema<string>;
  session_id: is.Schema<string>;
  cwd: is.Schema<string>;
  transcript_path: OptionalText;
  prompt: OptionalText;
  tool_name: OptionalText;
  tool_input: is.Schema<unknown>;
};

/** The fields that the command hooks of Claude Code, Codex and Gemini CLI all send. */
export function commandHookFields(): CommandHookFields {
  const text = is.nullish(is.string());
  return {
    hook_event_name: is.string(),
    session_id: is.nonEmpty(),
    cwd: is.nonEmpty(),
    transcript_path: text,
    prompt: text,
    tool_name: text,
    tool_input: is.optional(is.unknown()),
  };
}
