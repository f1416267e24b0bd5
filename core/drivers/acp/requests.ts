/** What an agent may ask of us: the user's permission, and the worktree's files. */
import {
  type PermissionOptionKind,
  type ReadTextFileRequest,
  type ReadTextFileResponse,
  RequestError,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type WriteTextFileRequest,
  type WriteTextFileResponse,
} from "@agentclientprotocol/sdk";
import { lstatIfPresent } from "../../../git/base/disk";
import { messageOf } from "../../base/errors";
import { pathInWorktree, readText } from "../engine/tools/files";
import { writeTool } from "../engine/tools/write";
import type { DrivenTurn } from "../shared/driver";
import { permissionFor } from "./calls";
import type { Updates } from "./updates";

/**
 * Asks the user, for this one call. We never choose an "always" option, which would change the agent's own settings.
 */
export async function answerPermission(
  turn: DrivenTurn,
  updates: Updates,
  { toolCall, options }: RequestPermissionRequest,
): Promise<RequestPermissionResponse> {
  if (turn.signal.aborted) return { outcome: { outcome: "cancelled" } };
  const offered = (wanted: PermissionOptionKind) => options.find(({ kind }) => kind === wanted);
  const permission = permissionFor(turn.workspace.repository, updates.takeCall({ ...toolCall, status: undefined }));
  const once = offered("allow_once");
  if (!once)
    updates.add({ type: "notice", text: `Denied, since it cannot be allowed just once: ${permission.summary}` });
  const isAllowed = once !== undefined && (await updates.approve(toolCall.toolCallId, permission));
  if (turn.signal.aborted) return { outcome: { outcome: "cancelled" } };
  if (!isAllowed) updates.deny(toolCall.toolCallId);
  const chosen = isAllowed ? once : offered("reject_once");
  return { outcome: chosen ? { outcome: "selected", optionId: chosen.optionId } : { outcome: "cancelled" } };
}

/**
 * Sends any error of `work` to the agent with its message. The SDK would report a bare internal error, and the model
 * would not learn the reason.
 */
async function explained<T>(work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof RequestError ? error : RequestError.invalidParams(undefined, messageOf(error));
  }
}

export function readFile(
  { workspace: { repository } }: DrivenTurn,
  { path: given, line, limit }: ReadTextFileRequest,
): Promise<ReadTextFileResponse> {
  return explained(() => {
    const path = pathInWorktree(repository, given);
    if (!lstatIfPresent(`${repository.root}/${path}`)) throw RequestError.resourceNotFound(given);
    const from = Math.max(0, (line ?? 1) - 1);
    const lines = readText(repository, path).split(/(?<=\n)/);
    return { content: lines.slice(from, from + (limit ?? lines.length)).join("") };
  });
}

/** Nobody is asked here: the agent's own settings say whether it asks before it writes. */
export function writeFile(
  turn: DrivenTurn,
  updates: Updates,
  { path, content }: WriteTextFileRequest,
): Promise<WriteTextFileResponse> {
  return explained(async () => {
    const planned = await writeTool.plan({ path, content }, turn);
    if (turn.signal.aborted) throw RequestError.requestCancelled();
    updates.noteWritten(planned.paths ?? []);
    await planned.run();
    return {};
  });
}
