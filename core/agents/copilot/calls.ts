/** What the log shows of calls: when each really ran, which one waits for the user, and what goes on after a reply. */
import type { Call, CallRun } from "../../model/calls";
import type { Question } from "../../model/presence";
import type { RunQuery } from "../shared/adapter";
import { fieldsOf, listOf, stringOf } from "../shared/fields";
import { subjectOf } from "../shared/subject";
import type { WaitFinding } from "../shared/waits";
import { type Row, timeOf } from "./rows";

/** How long an interrupted command may take to clean up and exit. */
const DYING_MS = 1000;
const ASKING_TOOLS: Record<string, Question["kind"]> = { ask_user: "answer", exit_plan_mode: "plan" };
const IN_BACKGROUND =
  /<command (?:started in (?:detached )?background with shellId: ([^\s>]+)|with shellId: (\S+) (?:moved to background|is still running))/;
const HAS_EXITED = /<shellId: (\S+) completed with exit code/;
const GOES_ON = ["subagent.started", "assistant.turn_start", "tool.execution_start"];

/** The id of the shell, if this is the result of a command that goes on. */
export function backgroundShell(result: unknown): string | undefined {
  return IN_BACKGROUND.exec(stringOf(result) ?? "")
    ?.slice(1)
    .find(Boolean);
}

function callIdOf({ data }: Row): unknown {
  return data.toolCallId ?? fieldsOf(data.permissionRequest).toolCallId;
}

/** `tool.execution_start` comes before any question, so only an answer shows a late start. */
export function runIn(rows: readonly Row[], call: Call, moment: RunQuery["moment"]): CallRun | undefined {
  const own = rows.filter((row) => callIdOf(row) === call.id);
  const permission = own.findLast(({ type }) => type === "permission.requested" || type === "permission.completed");
  const result = own.findLast(({ type }) => type === "tool.execution_complete");
  const isApproved = stringOf(fieldsOf(permission?.data.result).kind)?.startsWith("approved");
  const startedAt = isApproved ? timeOf(permission) : undefined;
  if (moment === "ended") return isApproved ? { startedAt } : undefined;
  if (isApproved === false || fieldsOf(result?.data.error).code === "denied") return { phase: "denied" };
  // With a result, our after hook was lost.
  if (result) return { startedAt, backgroundSince: timeOf(result) };
  if (permission && !isApproved) return { phase: moment === "open" ? "waiting" : "denied" };
  const newest = own.at(-1);
  const abortedAt = newest && timeOf(rows.slice(rows.indexOf(newest)).find(({ type }) => type === "abort"));
  if (abortedAt) return { startedAt, endedBy: abortedAt + DYING_MS };
  if (isApproved) return { startedAt };
  // Its answer may have dropped out of the rows that were read.
  return call.phase === "waiting" ? {} : undefined;
}

/** Of several open questions, the screen shows one at a time. */
export function waitIn(rows: readonly Row[]): WaitFinding {
  const open = new Map<unknown, WaitFinding["wait"]>();
  const tools = new Map<unknown, string | undefined>();
  for (const row of rows) {
    const { type, data } = row;
    const id = callIdOf(row);
    const since = timeOf(row) ?? 0;
    if (type === "tool.execution_start") {
      const kind = ASKING_TOOLS[String(data.toolName)];
      const { message, question } = fieldsOf(data.arguments);
      tools.set(id, stringOf(data.toolName));
      if (kind) open.set(id, { kind, subject: stringOf(message ?? question), since });
    } else if (type === "permission.requested" && !data.resolvedByHook) {
      const { fullCommandText, fileName, path } = fieldsOf(data.permissionRequest);
      const subject = stringOf(fullCommandText ?? fileName ?? path) ?? subjectOf(data.permissionRequest);
      open.set(id, { kind: "permission", tool: tools.get(id), subject, since });
    } else if (type === "permission.completed" || type === "tool.execution_complete") open.delete(id);
    else if (type === "abort") open.clear();
  }
  return { wait: open.values().next().value };
}

/** The sub-agents and commands that outlive the main agent's reply. None outlives its process. */
export function backgroundWork(rows: readonly Row[]): { stillWorking: string[]; commandsAreOver: boolean } {
  const working = new Set<string>();
  const isRunning = new Map<unknown, boolean>();
  for (const { type, data, agentId } of rows.slice(rows.findLastIndex(({ type }) => type === "session.resume") + 1)) {
    const isReply = type === "assistant.message" && listOf(data.toolRequests).length === 0;
    if (agentId && GOES_ON.includes(type)) working.add(agentId);
    if (agentId && (isReply || type === "subagent.completed" || type === "subagent.failed")) working.delete(agentId);
    const result = stringOf(fieldsOf(data.result).content);
    const started = backgroundShell(result);
    const ended = fieldsOf(data.kind).shellId ?? HAS_EXITED.exec(result ?? "")?.[1];
    if (started) isRunning.set(started, true);
    else if (isRunning.has(ended)) isRunning.set(ended, false);
  }
  return { stillWorking: [...working], commandsAreOver: isRunning.size > 0 && !isRunning.values().some(Boolean) };
}
