import { parseShallow } from "../../git/base/nesting";
import { discover } from "../../git/repository/discovery";
import { requireAdapter } from "../agents/registry";
import type { AgentAdapter, Reply, Signal } from "../agents/shared/adapter";
import { ourCommand } from "../agents/shared/our-command";
import { messageOf } from "../base/errors";
import { logFault, strayFaultsFolder } from "../base/faults";
import { RECORDING_VARIABLE, SENDING_VARIABLE } from "../base/variables";
import { locked } from "../record/lock";
import { RunningTurns } from "../record/running-turns";
import type { Host, Workspace } from "../store/workspace";
import { deliveriesOf } from "./across-worktrees";
import { workspaceFor } from "./hook-workspace";
import type { RunCommand } from "./in-agent";
import { isDenied, READ_ONLY } from "./read-only";
import { type Hook, recordCommandPrompt, recordSignal } from "./recorder";

export interface HookCall {
  agent: string;
  /** Hooks are installed before tool calls as well as after them. */
  announcesCalls: boolean;
  readPayload(): string;
  print(output: string): void;
  run: RunCommand;
}

/** Records a signal, and returns what the agent is to be told. */
async function recordAndAnswer(
  workspace: Workspace,
  adapter: AgentAdapter,
  signal: Signal,
  { announcesCalls, run }: HookCall,
): Promise<Reply | undefined> {
  const { repository, host, problem } = workspace;
  if (isDenied(workspace, adapter.name, signal)) return { deny: READ_ONLY };
  const prompt = signal.type === "prompt" ? signal.text : undefined;
  if (problem && prompt !== undefined)
    logFault(repository.cacheDir, host.now(), `The last valid config was used: ${problem.message}`);
  const command = prompt === undefined ? undefined : ourCommand(prompt);
  const mentionsThreads = prompt?.includes("@thread:");
  const hook: Hook = {
    adapter,
    signal,
    receivedAt: host.now(),
    announcesCalls: announcesCalls || adapter.announcesCalls === true,
    // The threads' digests get at least half of what the agent passes on.
    room: mentionsThreads ? adapter.contextLimit / 2 : adapter.contextLimit,
  };
  const mark = host.env[SENDING_VARIABLE];
  const sending = mark ? await import("./driven-signal") : undefined;
  let context: string | undefined;
  const record = (runningTurns: RunningTurns) => {
    const driven = mark && sending?.recordDrivenSignal(runningTurns, hook, mark);
    if (driven) context = driven.context;
    else if (command) recordCommandPrompt(runningTurns, hook);
    else context = recordSignal(runningTurns, hook);
  };
  locked(workspace, (writer) => repository.refs.batch(() => record(new RunningTurns(writer))));
  if (command) return (await import("./in-agent")).answerCommand(workspace, adapter, signal, command, run);
  if (mentionsThreads) context = (await import("./hook-threads")).addThreads(workspace, adapter, signal, context);
  return context ? { context } : undefined;
}

/**
 * Records one hook event. It never throws: a fault is logged, for `status` to show.
 * If the event ended a turn, returns that turn's workspace.
 */
export async function handleHook(host: Host, call: HookCall): Promise<Workspace | undefined> {
  let workspace: Workspace | undefined;
  try {
    const adapter = requireAdapter(call.agent);
    const signal = adapter.parseSignal(parsePayload(call.readPayload()), host.env);
    workspace = signal && (await workspaceFor(host, adapter, signal));
    if (!signal || !workspace || host.env[RECORDING_VARIABLE] === workspace.repository.root) return undefined;
    let reply: Reply | undefined;
    for (const delivery of await deliveriesOf(workspace, adapter, signal)) {
      if (signal.type === "question")
        (await import("./start-watcher")).startWatcher(delivery.workspace, adapter.name, signal);
      else reply = await recordAndAnswer(delivery.workspace, adapter, delivery.signal, call);
    }
    // Only once the journal says that it was sent, so that nothing is sent twice.
    if (reply) call.print(adapter.formatReply(reply));
    return signal.type === "stop" ? workspace : undefined;
  } catch (error) {
    const folder = workspace?.repository.cacheDir ?? faultsFolder(host);
    logFault(folder, host.now(), `hook ${call.agent}: ${messageOf(error)}`);
    return undefined;
  }
}

function parsePayload(text: string): unknown {
  try {
    return parseShallow(text);
  } catch {
    // The parser's own message would quote the payload.
    throw new Error(text.trim() ? "the payload is not valid JSON" : "the payload is empty");
  }
}

function faultsFolder({ cwd, env }: Host): string {
  try {
    const location = discover(cwd, env);
    return location ? `${location.commonDir}/mendcode` : strayFaultsFolder(env);
  } catch {
    return strayFaultsFolder(env);
  }
}
