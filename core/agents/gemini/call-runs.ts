/** How a call really ran, from Gemini CLI's log. That says how each call of a reply ended, once all have, and no more. */
import type { Call, CallRun } from "../../model/calls";
import type { RunQuery } from "../shared/adapter";
import { type Fields, fieldsOf, listOf, stringOf } from "../shared/fields";
import { recentRows } from "../shared/recent-rows";

/** A call that is interrupted while it runs is `cancelled` too, so only the reason shows that it never began. */
const NEVER_RAN =
  /^(?:<untrusted_context>\n)?(?:\[Operation Cancelled\] Reason: User denied execution|Tool execution (?:blocked|denied by policy))/;

/** `rows` are the newest of the turn. */
export function runIn(rows: readonly Fields[], call: Call, moment: RunQuery["moment"]): CallRun | undefined {
  if (moment === "ended") return undefined;
  const logged = rows.flatMap(({ toolCalls }) => listOf(toolCalls).map(fieldsOf)).findLast(({ id }) => id === call.id);
  const { response } = fieldsOf(fieldsOf(listOf(logged?.result)[0]).functionResponse);
  if (NEVER_RAN.test(stringOf(fieldsOf(response).error) ?? "")) return { phase: "denied" };
  // Our after hook was lost.
  return logged?.status === "success" ? {} : undefined;
}

export function runOf(call: Call, { moment, log, cursor }: RunQuery): CallRun | undefined {
  return moment === "ended" ? undefined : runIn(recentRows(log, cursor), call, moment);
}
