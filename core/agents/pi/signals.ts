/** What `templates/pi-extension.txt` sends. */

import type { Environment } from "../../../git/base/environment";
import { findHome } from "../../../git/base/environment";
import * as is from "../../../git/base/schema";
import type { Signal, ToolCall } from "../shared/adapter";
import { checkPayload } from "../shared/payload";
import { filesWrittenBy } from "../shared/written-files";
import { endingOf } from "./reader";
import { parseMessage, splitPrompt, textOf } from "./rows";

/** The most that `OUR_COMMAND` matches. With more arguments, the hook would take the command for a prompt. */
const MOST_ARGUMENTS = 8;

/** pi reports dialogs that overlap as one, so one id serves them all. */
const DIALOG = "dialog";

function callSchema() {
  return is.object({
    id: is.string(),
    tool: is.string(),
    path: is.optional(is.unknown()),
    wasDenied: is.optional(is.boolean()),
    durationMs: is.optional(is.number()),
  });
}

function parsePayload(value: unknown) {
  return checkPayload(
    is.object({
      event: is.string(),
      session: is.nonEmpty(),
      cwd: is.nonEmpty(),
      log: is.optional(is.string()),
      prompt: is.optional(is.string()),
      text: is.optional(is.string()),
      call: is.optional(callSchema()),
      callId: is.optional(is.string()),
      aborted: is.optional(is.boolean()),
      last: is.optional(is.unknown()),
      dropped: is.optional(is.array(is.string())),
    }),
    value,
  );
}

function required<Value>(value: Value | undefined, name: string): Value {
  if (value === undefined) throw new Error(`the payload has no valid ${name}`);
  return value;
}

function callOf(given: is.Infer<ReturnType<typeof callSchema>>, env: Environment): ToolCall {
  const { id, tool, path, wasDenied, durationMs } = given;
  const call = { id, tool, wasDenied, durationMs };
  const [file] = filesWrittenBy(tool, { path }) ?? [];
  if (file === undefined) return call;
  // pi's tools drop a leading @ and expand ~.
  return { ...call, files: [file.replace(/^@/, "").replace(/^~(?=\/)/, () => findHome(env) ?? "~")] };
}

export function parseSignal(value: unknown, env: Environment): Signal | undefined {
  const { event, session, cwd, log, prompt, text, call, callId, aborted, last, dropped } = parsePayload(value);
  const common = { nativeId: session, cwd, log, promptId: prompt };
  switch (event) {
    case "prompt":
      return { ...common, type: "prompt", text: splitPrompt(required(text, "text")).typed, isOnItsWay: true };
    case "command": {
      const words = required(text, "text").trim().split(/\s+/);
      if (words.length > (words[0] === "mend" ? 3 : 1) + MOST_ARGUMENTS)
        throw new Error(`${words[0]} was given too many arguments`);
      return { ...common, type: "prompt", text: words.join(" ") };
    }
    case "notice":
      return { ...common, type: "notice", text: "" };
    case "before_call":
    case "after_call":
      return { ...common, type: event, call: callOf(required(call, "call"), env) };
    case "call_waits":
    case "call_starts":
      return { ...common, type: event, callId };
    case "asks":
      return { ...common, type: "question", id: DIALOG, question: { kind: "answer", subject: text } };
    case "answered":
      return { ...common, type: "answer", id: DIALOG };
    case "stop": {
      const message = parseMessage(last);
      const { outcome = "completed", error } = aborted ? { outcome: "interrupted" as const } : endingOf(message);
      // The log is complete by now. Only `pi --no-session` has none to take the reply from.
      const reply = log ? undefined : textOf(message?.content) || undefined;
      return { ...common, type: "stop", outcome, error, reply, model: message?.model };
    }
    case "rewound":
      return { ...common, type: "rewound", dropped: required(dropped, "dropped") };
    case "exit":
      return { ...common, type: "exit" };
    default:
      return undefined;
  }
}
