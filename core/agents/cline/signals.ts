/** What `templates/cline-plugin.txt` sends. */
import * as is from "../../../git/base/schema";
import { commandIn } from "../../model/transcript";
import type { Signal, ToolCall } from "../shared/adapter";
import { fieldsOf, stringOf } from "../shared/fields";
import { checkPayload } from "../shared/payload";
import { filesWrittenBy } from "../shared/written-files";
import { splitPrompt } from "./rows";

/** Tools that never write in the worktree. Any tool not listed, those of MCP servers included, may. */
export const READING_TOOLS: readonly string[] = [
  "read_files",
  "search_codebase",
  "fetch_web_content",
  "skills",
  "ask_question",
  "submit_and_exit",
];

/** These start or direct sub-agents, whose own calls are signalled. */
const DELEGATING = /^(?:spawn_agent$|ux_verifier$|team_)/;

/** How Cline ends the error of a call that was not approved. */
const NOT_APPROVED = "NOT a tool or system failure. Clarify with user before proceeding.";

const OUTCOMES = { completed: "completed", failed: "failed", aborted: "interrupted" } as const;

function payloadSchema() {
  const text = is.optional(is.string());
  return is.object({
    event: is.string(),
    session: is.nonEmpty(),
    cwd: is.nonEmpty(),
    log: is.nonEmpty(),
    prompt: text,
    text,
    call: is.optional(is.object({ id: is.string(), tool: is.string(), actor: text, input: is.optional(is.unknown()) })),
    heldUntil: is.optional(is.number()),
    refusal: is.optional(is.unknown()),
    kind: is.optional(is.oneOf(["permission", "answer"])),
    status: is.optional(is.oneOf(["completed", "failed", "aborted"])),
    error: text,
    working: is.optional(is.array(is.string())),
  });
}

type Payload = is.Infer<ReturnType<typeof payloadSchema>>;

function required<Name extends keyof Payload>(payload: Payload, name: Name): NonNullable<Payload[Name]> {
  const value = payload[name];
  if (value === undefined || value === null) throw new Error(`the payload has no valid ${name}`);
  return value;
}

function callOf(payload: Payload): ToolCall {
  const { id, tool, actor, input } = required(payload, "call");
  const files = DELEGATING.test(tool) ? [] : filesWrittenBy(tool, input);
  const wasDenied = stringOf(payload.refusal)?.endsWith(NOT_APPROVED);
  // Up to now, since the plugin may have held this signal back behind others.
  const durationMs = payload.heldUntil && Date.now() - payload.heldUntil;
  return { id, tool, actor, files, wasDenied, durationMs };
}

function subjectIn(input: unknown): string | undefined {
  const { path, question, task } = fieldsOf(input);
  return commandIn(input) ?? stringOf(path ?? question ?? task);
}

export function parseSignal(value: unknown): Signal | undefined {
  const payload = checkPayload(payloadSchema(), value);
  const { event, session, cwd, log, prompt } = payload;
  const common = { nativeId: session, cwd, log, promptId: prompt };
  switch (event) {
    case "prompt":
      return { ...common, type: "prompt", text: splitPrompt(required(payload, "text")).typed, isOnItsWay: true };
    case "command":
      return { ...common, type: "prompt", text: required(payload, "text") };
    case "notice":
      return { ...common, type: "notice", text: "" };
    case "before_call":
    case "after_call":
      return { ...common, type: event, call: callOf(payload) };
    case "asks": {
      const { id, tool, input } = required(payload, "call");
      const question = { kind: required(payload, "kind"), tool, subject: subjectIn(input) };
      return { ...common, type: "question", id, question, needsWatcher: question.kind === "permission" };
    }
    case "answered":
      return { ...common, type: "answer", id: required(payload, "call").id };
    case "stop": {
      const outcome = OUTCOMES[required(payload, "status")];
      const error = outcome === "failed" ? { code: "api_error", message: payload.error ?? "" } : undefined;
      return { ...common, type: "stop", outcome, error, reply: payload.text, stillWorking: payload.working };
    }
    case "exit":
      return { ...common, type: "exit" };
    default:
      return undefined;
  }
}
