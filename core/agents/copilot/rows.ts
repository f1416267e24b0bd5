/** The rows of Copilot CLI's log. Those of sub-agents lie among the main agent's. */
import { isFields } from "../../../git/base/schema";
import type { LogCursor } from "../../model/state";
import { type Fields, fieldsOf, listOf, stringOf } from "../shared/fields";
import { readLogRows } from "../shared/log-rows";

export interface Row {
  type: string;
  id: string;
  data: Fields;
  timestamp?: unknown;
  /** Only in a sub-agent's row. */
  agentId?: string;
}

export function parseRow(value: unknown): Row | undefined {
  const { type, id, data, timestamp, agentId } = fieldsOf(value);
  if (typeof type !== "string" || typeof id !== "string" || !isFields(data)) return undefined;
  return { type, id, data, timestamp, agentId: stringOf(agentId) };
}

export function rowsIn(log: string | undefined, cursor: LogCursor | undefined, tail?: number): Row[] {
  return ((log && readLogRows(parseRow, log, cursor, tail)?.rows) || []).map(({ row }) => row);
}

export function timeOf(row: Row | undefined): number | undefined {
  return Date.parse(stringOf(row?.timestamp) ?? "") || undefined;
}

/** What is typed during a turn joins that turn, and fires no hook. A message with a `source` is not the user's. */
export function opensTurn({ type, data }: Row): boolean {
  return type === "user.message" && data.delivery !== "steering" && !isAgentsOwn(data);
}

export function isAgentsOwn({ source, isAutopilotContinuation }: Fields): boolean {
  return isAutopilotContinuation === true || /^(?:system|skill-|agent-|autopilot)/.test(stringOf(source) ?? "");
}

/** Short, because a log's cursor holds many of them. */
export function promptIdOf({ id }: Row): string {
  return id.slice(0, 8);
}

/** A prompt's attachments, or the images of a call's result. Each names the row with its content by `assetId`. */
export function assetsOf({ data }: Row): Fields[] {
  return listOf(data.attachments ?? fieldsOf(data.result).binaryResultsForLlm).filter(isFields);
}
