/** Runs the calls of one response, in order. Each ends with exactly one result. */

import * as z from "zod/mini";
import { parseShallow } from "../../../git/base/nesting";
import { asUserError } from "../../base/errors";
import { shorten } from "../../base/text";
import type { Item } from "../../model/transcript";
import { withoutSecrets } from "../../secrets/unnumbered";
import { knownSecrets } from "../../store/known-secrets";
import type { DrivenTurn } from "../shared/driver";
import { type Tool, ToolError } from "./tools/tool";

const MAX_RESULT_BYTES = 32 << 10;

interface Result {
  status: "completed" | "failed" | "denied" | "skipped" | "cancelled";
  text: string;
}

const CANCELLED: Result = { status: "cancelled", text: "Not run: the user cancelled the turn." };
const DENIED: Result = { status: "denied", text: "Not run: the user did not allow it." };
const AFTER_DENIAL: Result = {
  status: "cancelled",
  text: "Not run: the user denied an earlier call of this response.",
};

/** The item for a call that has not run yet. If the process dies first, this text stays as the call's result. */
export function pendingCall(itemId: string, name: string, json: string): Item {
  const text = "The turn was interrupted before this call had a result. It may have run in part.";
  return { itemId, kind: "tool", text, status: "interrupted", tool: { name, input: parseArguments(json) } };
}

function parseArguments(json: string): unknown {
  try {
    return parseShallow(json.trim() || "{}");
  } catch {
    return json;
  }
}

/** What to tell the model about an error. Undefined for a bug of ours. */
function explanationOf(error: unknown): string | undefined {
  if (error instanceof z.core.$ZodError) return `Invalid arguments:\n${z.prettifyError(error)}`;
  return error instanceof ToolError ? error.message : asUserError(error)?.message;
}

function unknownTool(name: string, tools: readonly Tool[]): Result {
  const names = tools.map((known) => known.name).join(", ");
  return { status: "failed", text: `There is no tool named "${name}". There are: ${names}.` };
}

async function runCall(turn: DrivenTurn, tool: Tool, { itemId, tool: call }: Item): Promise<Result> {
  try {
    if (typeof call?.input === "string")
      throw new ToolError("The arguments are not a valid JSON object. If they were cut off, send less at a time.");
    const { permission, paths, run } = await tool.plan(call?.input, turn);
    const isAllowed = !permission || (await turn.approve({ ...permission, call: { id: itemId, name: tool.name } }));
    if (turn.signal.aborted) return CANCELLED;
    if (!isAllowed) return DENIED;
    if (tool.writes) turn.beforeCall({ id: itemId, paths });
    try {
      return { status: "completed", text: await run() };
    } finally {
      if (tool.writes) turn.afterCall({ id: itemId, paths });
    }
  } catch (error) {
    const text = explanationOf(error);
    if (turn.signal.aborted) return { status: "cancelled", text: text ?? CANCELLED.text };
    if (text === undefined) throw error;
    return { status: "failed", text };
  }
}

/** Redaction comes before the cut, since half a secret would not be recognised when the turn is stored. */
function shortenResult({ workspace }: DrivenTurn, text: string, limit: number): string {
  if (Buffer.byteLength(text) <= limit) return text;
  return shorten(withoutSecrets(text, knownSecrets(workspace.repository)), limit);
}

/** Writes each result into its call's item, and calls `onResult` after each. */
export async function runCalls(
  turn: DrivenTurn,
  tools: readonly Tool[],
  calls: readonly Item[],
  onResult: () => void,
): Promise<void> {
  const limit = Math.min(MAX_RESULT_BYTES, turn.workspace.config.limits.toolText);
  // Once this is set, the remaining calls do not run, and each gets this result.
  let resultOfRest: Result | undefined;
  for (const call of calls) {
    const { itemId: id, tool: { name, input } = { name: "" } } = call;
    const tool = tools.find((known) => known.name === name);
    turn.report({ type: "call", id, name, input });
    if (turn.signal.aborted) resultOfRest ??= CANCELLED;
    const { status, text } = resultOfRest ?? (tool ? await runCall(turn, tool, call) : unknownTool(name, tools));
    if (status === "denied") resultOfRest = AFTER_DENIAL;
    if (status === "failed" && tool?.writes === "named")
      resultOfRest = { status: "skipped", text: `Not run: an earlier ${name} in this response failed.` };
    Object.assign(call, { status, text: shortenResult(turn, text, limit) });
    turn.report({ type: "result", id, isError: status !== "completed", text: call.text });
    onResult();
  }
}
