import type { Call, CallRun } from "../../model/calls";
import type { RunQuery } from "../shared/adapter";
import { manifestOf, readDocument } from "./files";

/**
 * While Cline asks about a call, the manifest says `pending` and none of the main agent's calls runs. A teammate's may.
 * The manifest says nothing of an earlier moment, such as a spooled hook's.
 */
export function runOf(call: Call, { moment, log, at }: RunQuery): CallRun | undefined {
  if (moment === "ended" || call.actor) return undefined;
  const isAsking = log !== undefined && at === undefined && readDocument(manifestOf(log)).status === "pending";
  if (isAsking) return { phase: moment === "open" ? "waiting" : "denied" };
  return call.phase === "waiting" ? {} : undefined;
}
