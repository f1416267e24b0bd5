/**
 * Undo in one step, for an agent that cannot be told to load another conversation. If `resume` started it, the hook
 * that has answered `/undo` leaves a request, and `resume` ends the agent and opens it again on the live turns.
 */
import { readIfPresent, removeIfPresent, replaceFile } from "../../git/base/disk";
import * as is from "../../git/base/schema";
import { parseStored } from "../../git/base/stored-json";
import { platform } from "../../git/platform/current";
import type { Repository } from "../../git/repository/repository";
import { unlessUserError } from "../base/errors";
import { callingAgent } from "../base/processes";
import { REOPENER_VARIABLE } from "../base/variables";
import type { Workspace } from "../store/workspace";

const Request = is.object({
  session: is.string(),
  answer: is.string(),
  permissionMode: is.optional(is.string()),
  agentPid: is.number(),
  hookPid: is.number(),
});
export type ReopenRequest = is.Infer<typeof Request>;

function requestFile({ cacheDir }: Repository, reopener: number): string {
  return `${cacheDir}/reopen-${reopener}`;
}

/** For a hook. False unless its agent is the very one that `resume` started: any that it starts has the variable too. */
export function askToReopen(
  { repository, host }: Workspace,
  request: Pick<ReopenRequest, "session" | "answer" | "permissionMode">,
): boolean {
  const reopener = Number(host.env[REOPENER_VARIABLE]);
  const agent = reopener ? callingAgent() : undefined;
  if (!agent || platform.processes.inspect(agent.pid)?.parent !== reopener) return false;
  const text = JSON.stringify({ ...request, agentPid: agent.pid, hookPid: process.pid });
  const write = () => {
    replaceFile(requestFile(repository, reopener), text, 0o600);
    return true;
  };
  return unlessUserError(write) ?? false;
}

/** For `resume`. A request counts once its hook has ended, and so has kept the command from the model. */
export function takeReopenRequest(repository: Repository, agentPid: number): ReopenRequest | undefined {
  const file = requestFile(repository, process.pid);
  const text = readIfPresent(file);
  const request = text && unlessUserError(() => parseStored(Request, text, file));
  if (!request || platform.processes.inspect(request.hookPid)) return undefined;
  removeIfPresent(file);
  return request.agentPid === agentPid ? request : undefined;
}

/** Flags whose value is the next word. */
const WITH_VALUE = ["--model", "--permission-mode", "--add-dir", "--effort", "--settings", "--mcp-config"];

/** Whether the agent can be given these arguments a second time. Any other word may be a prompt. */
export function mayRepeat(args: readonly string[]): boolean {
  return args.every((word, at) => word.startsWith("-") || WITH_VALUE.includes(args[at - 1] ?? ""));
}
