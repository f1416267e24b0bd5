import * as is from "../../../git/base/schema";
import type { SubAgent } from "../../model/transcript";
import { textOf } from "./rows";
import { DELEGATING_TOOLS } from "./signals";

export function subAgentOfCall(call: string, name: string, input: unknown): SubAgent | undefined {
  if (!DELEGATING_TOOLS.has(name)) return undefined;
  return {
    call,
    agent: is.object({ subagent_type: is.string() }).safeParse(input).data?.subagent_type ?? "general-purpose",
    // Older versions. Current ones have a tool of its own for that.
    ...(is.object({ resume: is.nonEmpty() }).safeParse(input).success && { resumes: true }),
  };
}

/**
 * `details` is a row's `toolUseResult`. A sub-agent that runs in the background has only been launched at this point.
 */
export function subAgentOfResult(call: string, details: unknown): SubAgent | undefined {
  if (typeof details !== "object" || details === null || !("agentId" in details)) return undefined;
  const text = is.optional(is.string());
  const schema = is.object({
    agentId: text,
    status: text,
    agentType: text,
    resolvedModel: text,
    content: is.optional(is.unknown()),
  });
  const { agentId: nativeId, status, agentType, resolvedModel: model, content } = schema.safeParse(details).data ?? {};
  const state = status === "async_launched" ? "running" : status;
  return { call, nativeId, ...(agentType && { agent: agentType }), model, state, result: textOf(content) || undefined };
}

/**
 * Reads the notice that a background task has stopped. A background shell command has such a notice too, whose call
 * started no sub-agent.
 */
export function subAgentOfNotice(notice: string): SubAgent | undefined {
  const field = (name: string) => new RegExp(`^<${name}>([^]*?)</${name}>$`, "m").exec(notice)?.[1];
  const call = notice.startsWith("<task-notification>") ? field("tool-use-id") : undefined;
  return call ? { call, nativeId: field("task-id"), state: field("status"), result: field("result") } : undefined;
}
