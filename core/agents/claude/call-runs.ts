/**
 * How a call really ran, from Claude Code's log. It writes a `call-started` row before a tool that may write begins,
 * and after any wait for permission. The row is no promised format, so its absence counts only in a turn that has others.
 */
import type { Call, CallRun } from "../../model/calls";
import type { RunQuery } from "../shared/adapter";
import { type Fields, fieldsOf, listOf, stringOf } from "../shared/fields";
import { recentRows, timeOf } from "../shared/recent-rows";

/** How long an interrupted command may take to clean up and exit. */
const DYING_MS = 1000;

function blockOf(row: Fields, key: "id" | "tool_use_id", id: string): Fields | undefined {
  return listOf(fieldsOf(row.message).content)
    .map(fieldsOf)
    .find((block) => block[key] === id);
}

/** `rows` are the newest of the turn, in the log of the agent or sub-agent that makes the call. */
export function runIn(rows: readonly Fields[], call: Call, moment: RunQuery["moment"]): CallRun | undefined {
  const starts = rows.filter(({ type }) => type === "call-started");
  const start = starts.findLast(({ toolUseId }) => toolUseId === call.id);
  const startedAt = start && timeOf(start);
  if (moment === "ended") return start && { startedAt };

  const resultRow = rows.findLast((row) => blockOf(row, "tool_use_id", call.id));
  const result = resultRow && blockOf(resultRow, "tool_use_id", call.id);
  const hasExited = result && (!result.is_error || stringOf(result.content)?.startsWith("Exit code"));
  if (start || hasExited) {
    // With a result, our after hook was lost. The call then stays open, but has no sure claim on what changed later.
    const returnedAt = resultRow && timeOf(resultRow);
    const wasKilled = resultRow?.toolDenialKind === "user-rejected";
    return {
      startedAt,
      backgroundSince: returnedAt,
      endedBy: wasKilled && returnedAt ? returnedAt + DYING_MS : undefined,
    };
  }
  // Its result was seen earlier, and has dropped out of the rows that were read.
  if (call.backgroundSince !== undefined) return {};
  // Claude Code never stops while one of its own calls is running.
  if (resultRow?.toolDenialBeforeRun === true || moment === "stopped") return { phase: "denied" };

  const isOwnTool = call.isCommand || Boolean(call.paths?.length);
  const wouldShowStart = isOwnTool && starts.length > 0 && rows.some((row) => blockOf(row, "id", call.id));
  if (wouldShowStart) return { phase: result || moment !== "open" ? "denied" : "waiting" };
  // Its start may have dropped out of the rows that were read.
  return call.phase === "waiting" ? {} : undefined;
}

export function runOf(call: Call, { moment, log, cursor }: RunQuery): CallRun | undefined {
  const file = call.actor ? log?.replace(/\.jsonl$/, () => `/subagents/agent-${call.actor}.jsonl`) : log;
  return runIn(recentRows(file, cursor), call, moment);
}
